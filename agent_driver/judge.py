"""The judge: a model behind one of our adapters, which answers the questions on an episode's free text."""

from collections.abc import Callable, Mapping
from typing import Any

from portalsim.tasks.instance import Instance
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.prose import questions
from portalsim.verifiers.prose.answer import InvalidAnswer, findings_in
from portalsim.verifiers.prose.questions import Prompt, TooLong
from portalsim.verifiers.prose.reading import ProseFinding
from portalsim.verifiers.prose.texts import Text
from portalsim.world.errors import PortalsimError, unknown_name_message

from .agents import models
from .agents.models.base import GaveUp, ModelAgent, Unusable, raised_max_tokens
from .agents.models.failures import Rejected
from .conditions import DEFAULT_CONDITIONS
from .redact import redact

NO_BACKLOGS = "a judge reads the work of one day against one set of records, so it cannot read a backlog"
_TRIES = 2
_OPTIONS_IN_NAME = ("effort", "thinking", "temperature", "extra_body")
"""The options that change the answers, and so are part of a judge's name."""


def prompt_for(instance: Instance, evidence: Evidence, texts: list[Text]) -> Prompt:
    """Write the prompt that asks a judge about an attempt's free texts."""
    if instance.backlog:
        raise TooLong(NO_BACKLOGS)
    check_names = " ".join(check.name for check in instance.checks)
    return questions.build_prompt(evidence, instance.goal, check_names, texts, instance.rubric)


class Judge:
    """A model that was named as the judge. Making one checks all that can be checked without a request."""

    version = questions.VERSION

    def __init__(self, spec: str, options: Mapping[str, str] = {}) -> None:
        provider, slash, model = spec.partition("/")
        if not slash or provider not in models.PROVIDERS:
            raise PortalsimError(
                f"a judge is PROVIDER/MODEL: {unknown_name_message('provider', provider, models.PROVIDERS)}"
            )
        adapter = models.adapter_of(provider, model)
        known = [
            name
            for name in (*models.CONNECTION_OPTIONS, "max_tokens", *_OPTIONS_IN_NAME)
            if name in adapter.options_model.model_fields
        ]
        for name in sorted(options.keys() - set(known)):
            raise PortalsimError(f"{provider}/ as a judge: {unknown_name_message('option', name, known)}")
        self.connect: Callable[[], ModelAgent[Any]] = models.agent_factory(
            provider, model, adapter.judge_defaults | dict(options), DEFAULT_CONDITIONS
        )
        """Makes a client, which asks one question at a time. The caller closes it."""
        self.name = spec + "".join(f" [{name}={redact(options[name])}]" for name in _OPTIONS_IN_NAME if name in options)


async def ask(
    model: ModelAgent[Any],
    prompt: Prompt,
    asking: Callable[[], None] = lambda: None,
    answered: Callable[[Mapping[str, int]], None] = lambda tokens: None,
) -> list[ProseFinding]:
    """Ask the judge for its findings, and once more if the answer is invalid. Raise `Outage`, `Rejected` or `GaveUp`.

    `asking` is called before each request and may raise. `answered` gets the tokens of each reply, usable or not.
    """
    request, max_tokens, cause = prompt.request, model.options.max_tokens, ""
    for _ in range(_TRIES):
        asking()
        try:
            return findings_in(await model.answer(questions.INSTRUCTIONS, request, max_tokens), prompt)
        except Rejected as fault:
            raise Rejected(fault.with_remedy) from None
        except Unusable as fault:
            cause, max_tokens = str(fault), raised_max_tokens(max_tokens) if fault.cut_off else max_tokens
        except InvalidAnswer as fault:
            cause = str(fault)
            request = f"{prompt.request}\nAn earlier answer could not be used, because {cause}. Answer afresh."
        finally:
            answered(model.take_used())
    raise GaveUp(f"no valid answer in {_TRIES} tries: {cause}")
