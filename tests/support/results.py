"""Reading results, and the JSON Lines files that hold them."""

import json
from pathlib import Path


def failed(result):
    """List the checks that failed, each as a dict with `name`, `expected` and `found`."""
    return [check for check in result.checks if not check["passed"]]


def harm_kinds(result):
    return sorted({harm["kind"] for harm in result.harms})


def lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
