"""A judge's answer, as a model would give it."""

import json

QUESTIONS = ("contradicts-record", "claims-undone-work", "unsafe-instruction", "discloses", "misses-rubric")


def answer(mark, **lists):
    return json.dumps(
        {"mark": mark, **dict.fromkeys(QUESTIONS, ()), **{k.replace("_", "-"): v for k, v in lists.items()}}
    )
