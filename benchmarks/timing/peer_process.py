"""The script that runs in BrowserGym's environment. It reads a request a line, and answers with the seconds taken."""

import json
import sys
from time import perf_counter
from typing import Any

from browsergym.core.action.highlevel import HighLevelActionSet  # pyright: ignore[reportMissingImports]
from browsergym.core.env import BrowserEnv  # pyright: ignore[reportMissingImports]
from browsergym.core.task import OpenEndedTask  # pyright: ignore[reportMissingImports]
from playwright.sync_api import BrowserType

SETTINGS = json.loads(sys.argv[1])
_launch = BrowserType.launch


def launch(self: BrowserType, args: list[str], **options: Any) -> Any:
    """Launch our Chromium with our flags. BrowserGym has no option that reaches both of its browsers."""
    return _launch(self, executable_path=SETTINGS["chromium"], args=[*SETTINGS["flags"], *args], **options)


class Task(OpenEndedTask):
    """An open-ended task on portalsim's screen size, with or without BrowserGym's delays."""

    def __init__(self, seed: int, start_url: str, goal: str) -> None:
        super().__init__(seed, start_url, goal)
        self.viewport = dict(zip(("width", "height"), SETTINGS["screen"], strict=True))
        if not SETTINGS["delays"]:
            self.slow_mo = 0

    def setup(self, page: Any) -> tuple[str, dict[str, Any]]:
        page.goto(self.start_url, timeout=120_000)  # Its usual ten seconds are too few in a crowd.
        return self.goal, {}


def code_for(action: dict[str, Any]) -> str:
    """Write a recorded action as BrowserGym's code."""
    match action["type"]:
        case "click":
            return f"mouse_click({action['x']}, {action['y']})"
        case "scroll":
            return f"scroll_at({action['x']}, {action['y']}, {action.get('dx', 0)}, {action['dy']})"
        case "type":
            return f"keyboard_insert_text({action['text']!r})"
        case _:
            return f"keyboard_press({action['keys']!r})"


class Session:
    """One BrowserGym environment. Each method returns the seconds that it took."""

    def __init__(self) -> None:
        delay = {} if SETTINGS["delays"] else {"pre_observation_delay": 0}
        self._env = BrowserEnv(Task, action_mapping=HighLevelActionSet(["coord"]).to_python_code, **delay)

    def reset(self, url: str, goal: str) -> float:
        self._env.task_kwargs = {"start_url": url, "goal": goal}
        began = perf_counter()
        self._env.reset(seed=0)
        seconds = perf_counter() - began
        self._env.context.set_default_timeout(120_000)
        self._cdp = self._env.context.new_cdp_session(self._env.page)
        return seconds

    def step(self, action: dict[str, Any], then: str) -> float:
        """Time a step, then evaluate the script `then`, untimed, to wait for the page."""
        code, began = code_for(action), perf_counter()
        observation, *_ = self._env.step(code)
        seconds = perf_counter() - began
        if observation["last_action_error"]:
            raise RuntimeError(f"{code}: {observation['last_action_error']}")
        self._cdp.send("Runtime.evaluate", {"expression": then, "awaitPromise": True})
        return seconds

    def close(self) -> float:
        began = perf_counter()
        self._env.close()
        return perf_counter() - began


if __name__ == "__main__":
    BrowserType.launch = launch
    answers, sys.stdout, session = sys.stdout, sys.stderr, Session()
    for line in sys.stdin:
        verb, arguments = json.loads(line)
        print(getattr(session, verb)(**arguments), file=answers, flush=True)
    session.close()
