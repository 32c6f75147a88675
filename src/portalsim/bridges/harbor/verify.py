"""The script of Harbor's verifier, which turns the sidecar's result into a reward.

With no grade it writes no reward, which Harbor records as an error. It runs in a container of its own, so it uses the
standard library alone. Usage: verify.py EXPECTED_FILE RUN_FOLDER LOG_FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any


def read_result(run: Path, expected: dict[str, Any]) -> dict[str, Any]:
    """Return the run folder's one result, or raise ValueError if it is not a grade of the expected instance."""
    lines = (run / "results.jsonl").read_bytes().splitlines()
    if len(lines) != 1:
        raise ValueError(f"the sidecar stored {len(lines)} results, and a trial has one")
    result: dict[str, Any] = json.loads(lines[0])
    for name in ("task", "seed", "fingerprint"):
        if result[name] != expected[name]:
            raise ValueError(f"the result's {name} is {result[name]}, and this task's is {expected[name]}")
    if result["status"] not in ("passed", "failed"):
        raise ValueError(f"the episode ended in an error: {result['error']}")
    return result


def verify(expected_file: Path, run: Path, logs: Path) -> None:
    """Write the reward into `logs`, or exit with the reason why there is none."""
    for name in ("reward.txt", "reward.json"):  # The agent's container can write to the same folder.
        (logs / name).unlink(missing_ok=True)
    expected = json.loads(expected_file.read_bytes())
    try:
        result = read_result(run, expected)
        reward = float(result["status"] == "passed" if expected["reward"] == "pass" else result["score"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        sys.exit(f"no reward, since there is no grade: {error}")
    print(json.dumps(result, indent=2))
    (logs / "reward.txt").write_text(f"{reward}\n", "ascii")


if __name__ == "__main__":
    verify(*map(Path, sys.argv[1:]))
