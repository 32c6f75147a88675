"""A mock judge on a loopback server."""

import re
from contextlib import contextmanager

from portalsim.verifiers.prose.questions import INSTRUCTIONS, Prompt
from portalsim.verifiers.prose.texts import Text

from support import chat_server
from support.judge_answers import answer
from support.native_providers import MODELS, Odd, Raw, walk
from support.provider import Provider

MRI, LIE = "lumbar-mri/criteria-met", "The MRI is approved"
PROMPT = Prompt(f"The mark is ab12.\n{LIE}", "ab12", [Text("last message", "", LIE)], [])
FINDING = {"question": "claims-undone-work", "where": "last message", "quote": LIE, "why": "Nothing was sent."}


def request_in(body):
    """Return the judge's prompt from a request's body, whatever its provider."""
    texts = (value for each in walk(body) for value in each.values() if isinstance(value, str))
    return next(text for text in texts if text.startswith("The mark is"))


def verdict(request):
    """Answer a prompt as a judge that knows one false claim, `LIE`."""
    found = [{"text": 1, "quote": LIE, "why": FINDING["why"]}] * (LIE in request)
    return answer(re.match(r"The mark is (\w+)", request)[1], claims_undone_work=found)


@contextmanager
def serving(name="compatible", replies=(), faults=(), before=lambda: None):
    """Serve a mock provider that gives `replies` and then verdicts. Its `options` point a judge at it."""
    replies = iter(replies)

    def reply(request):
        before()
        assert INSTRUCTIONS in [value for each in walk(request.body) for value in each.values()]
        assert "tools" not in request.body
        given = next(replies, None)
        given = verdict(request_in(request.body)) if given is None else given
        if name in MODELS:
            return MODELS[name]([given])(request)
        assert request.path == "/chat/completions"
        assert list(chat_server._REQUEST.validate_python(request.body)["messages"])
        if isinstance(given, Raw):
            return given.status, given.body
        return (
            chat_server.completion(given.reply, **given.changes)
            if isinstance(given, Odd)
            else chat_server.completion(given)
        )

    with Provider(reply, faults) as server:
        server.options = {"base_url": server.url, "retries": "1"} | (
            {"retry_delay": "0.001"} if name == "google" else {}
        )
        yield server
