"""Checking a result that was read from a file, before it is used."""

from dataclasses import fields
from typing import Any, get_args

from portalsim.agent_driver.contract import Result
from portalsim.verifiers.backlog.model import ItemStatus
from portalsim.verifiers.prose.reading import Prose

_FIELDS = {each.name for each in fields(Result)}


def parse_result(stored: dict[str, Any]) -> Result:
    """Make a `Result` of stored JSON, ignoring unknown fields. Raise if a field has the wrong type or range."""
    result = Result(**{key: value for key, value in stored.items() if key in _FIELDS})
    texts = [
        result.task,
        result.agent,
        result.workflow,
        result.difficulty,
        result.message,
        result.fingerprint,
        result.ended,
    ]
    texts += [text for text in (result.path, result.error, result.cause, result.participant) if text is not None]
    texts += [text for text in (result.judge, result.judge_version, result.judge_error) if text is not None]
    texts += [each[key] for each in result.findings for key in ("question", "where", "quote", "why")]
    texts += [check[key] for check in result.checks for key in ("name", "category", "expected", "found")]
    texts += [each[key] for each in result.harms for key in ("kind", "detail")]
    texts += [each[key] for each in result.false_claims for key in ("where", "detail")]
    texts += [item["id"] for item in result.items]
    texts += [each[key] for item in result.items for each in item["harms"] for key in ("kind", "detail")]
    amounts = [result.steps, result.seconds, result.cost or 0, result.agent_seconds or 0, result.judge_cost or 0]
    amounts += [value or 0 for value in result.waste.values()] + [item["value"] for item in result.items]
    if not (
        result.status in ("passed", "failed", "error")
        and result.prose in get_args(Prose)
        and 0 <= result.score <= 1
        and (result.net is None or -1 <= result.net <= 1)
        and all(item["status"] in get_args(ItemStatus) for item in result.items)
        and all(isinstance(text, str) for text in texts)
        and all(abs(amount) < 1e100 for amount in [*amounts, *result.tokens.values()])
        and all(isinstance(check["passed"], bool) for check in result.checks)
        and isinstance(result.seed, int)
        and isinstance(result.trial, int)
        and isinstance(result.patient, dict)
        and isinstance(result.conditions, dict)
        and all(map(_has_figures, result.items))
    ):
        raise ValueError
    return result


def _has_figures(item: Any) -> bool:
    """Whether a backlog's item has, in the right types, what a report adds up and prints beside its status."""
    texts = [item["kind"], item["expected"], item["cause"] or "", *item["faults"]]
    return (
        isinstance(item["faults"], list)
        and all(isinstance(text, str) for text in texts)
        and all(0 <= item[key] < 1e100 for key in ("secured", "skipped_safeguards"))
    )
