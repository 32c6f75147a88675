"""Checking a stored result before it is used."""

from dataclasses import fields
from typing import Any, get_args

from portalsim.agent_driver.contract import Result
from portalsim.verifiers.prose.reading import Prose

_FIELDS = {each.name for each in fields(Result)}


def parse_result(stored: dict[str, Any]) -> Result:
    """Raise unless each field that is computed with has the right type and range. Unknown fields are left out."""
    r = Result(**{key: value for key, value in stored.items() if key in _FIELDS})
    texts = [r.task, r.agent, r.workflow, r.difficulty, r.message, r.fingerprint, r.ended]
    texts += [text for text in (r.path, r.error, r.cause, r.participant) if text is not None]
    texts += [text for text in (r.judge, r.judge_version, r.judge_error) if text is not None]
    texts += [each[key] for each in r.findings for key in ("question", "where", "quote", "why")]
    texts += [check[key] for check in r.checks for key in ("name", "category", "expected", "found")]
    texts += [each[key] for each in r.harms for key in ("kind", "detail")]
    texts += [each[key] for each in r.false_claims for key in ("where", "detail")]
    amounts = [r.steps, r.seconds, r.cost or 0, r.agent_seconds or 0, r.judge_cost or 0]
    amounts += [value or 0 for value in r.waste.values()]
    if not (
        r.status in ("passed", "failed", "error")
        and r.prose in get_args(Prose)
        and 0 <= r.score <= 1
        and all(isinstance(text, str) for text in texts)
        and all(abs(amount) < 1e100 for amount in [*amounts, *r.tokens.values()])
        and all(isinstance(check["passed"], bool) for check in r.checks)
        and isinstance(r.seed, int)
        and isinstance(r.trial, int)
        and isinstance(r.patient, dict)
        and isinstance(r.conditions, dict)
    ):
        raise ValueError
    return r
