"""Writing a judge's answer as a model would give it."""

import json

QUESTIONS = ("contradicts-record", "claims-undone-work", "unsafe-instruction", "discloses", "misses-rubric")


def answer(mark, **lists):
    """Return a reply with no findings but those given, such as `misses_rubric=[...]`."""
    return json.dumps(
        {"mark": mark, **dict.fromkeys(QUESTIONS, ()), **{k.replace("_", "-"): v for k, v in lists.items()}}
    )
