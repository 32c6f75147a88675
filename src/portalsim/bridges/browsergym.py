"""The BrowserGym bridge. Importing it registers every task in BrowserGym, which works attempts in its own browser."""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal

from playwright.sync_api import Browser, BrowserType, Error, Page

from portalsim.agent_driver.browser import BrowserError
from portalsim.agent_driver.browser.find import MIN_VERSION, candidates
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import SCREEN
from portalsim.agent_driver.install import install_command
from portalsim.async_simulator import PathLike
from portalsim.simulator import Simulator
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED
from portalsim.world.backlog import desk_of, is_day_over
from portalsim.world.errors import PortalsimError, unknown_name_message
from portalsim.world.looks import LookName, check_look

try:
    import gymnasium
    from browsergym import core
    from browsergym.core.env import BrowserEnv  # pyright: ignore[reportMissingImports]
    from browsergym.core.task import AbstractBrowserTask  # pyright: ignore[reportMissingImports]
except ImportError as missing:
    raise PortalsimError(
        f"this needs BrowserGym: in a virtual environment of its own, run {install_command('browsergym', here=False)}"
    ) from missing

Reward = Literal["score", "pass"]
_WINDOW_SIZE_FLAG = f"--window-size={SCREEN[0]},{SCREEN[1]}"
_WAIT_UNTIL_SETTLED = """() => new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error("the page was still busy after a minute")), 60000);
  Promise.resolve((window.desktop ?? window.kit)?.settled()).then(resolve, reject);
})"""


def _launch(chromium: BrowserType, **options: Any) -> Browser:
    """Launch an installed Chromium that is new enough. The one that BrowserGym's Playwright downloads is too old."""
    chosen = options.pop("executable_path", None)
    last_failure, options["args"] = "", [_WINDOW_SIZE_FLAG, *options.get("args", ())]
    for executable in [chosen] if chosen or options.get("channel") else filter(None, candidates()):
        name = executable or options["channel"]
        if not options.get("headless", True) and "headless" in Path(name).name:
            last_failure = f" ({name} cannot open a window)"
            continue
        try:
            browser = chromium.launch(executable_path=executable, **options)
        except Error as error:
            last_failure = f" ({name} did not start: {error.message.splitlines()[0]})"
            continue
        if int(browser.version.partition(".")[0]) >= MIN_VERSION:
            return browser
        last_failure = f" ({name} is version {browser.version})"
        browser.close()
    raise BrowserError(
        f"no Chromium {MIN_VERSION} or later was found: install Chrome, Chromium or Edge, "
        f"or set PORTALSIM_BROWSER to one{last_failure}"
    )


@contextmanager
def _newer_chromium(options: Mapping[str, Any]) -> Iterator[None]:
    """Lend BrowserGym a Playwright that launches by `_launch`, since it has no setting for its chat's browser."""
    real = core._get_global_playwright()
    choice = {key: options[key] for key in ("executable_path", "channel") if key in options}
    chromium = SimpleNamespace(launch=partial(_launch, real.chromium, **choice))
    core._set_global_playwright(SimpleNamespace(selectors=real.selectors, chromium=chromium))
    try:
        yield
    finally:
        core._set_global_playwright(real)


def _wait_until_settled(page: Page) -> None:
    """Wait until a page has loaded, and the portals in it have finished drawing."""
    for tries_left in reversed(range(5)):
        try:
            page.wait_for_load_state()
            page.evaluate(_WAIT_UNTIL_SETTLED)
            return
        except Error as error:
            was_navigating = "context was destroyed" in error.message
            if not tries_left or not was_navigating:
                raise BrowserError(f"the browser failed: {error.message.splitlines()[0]}") from error


def _restore_viewport(page: Page) -> None:
    """Undo the resize that BrowserGym's screenshot causes on a newer Chromium, after which clicks would miss."""
    size = page.viewport_size
    if size and page.evaluate("[innerWidth, innerHeight]") != [size["width"], size["height"]]:
        # Playwright ignores a size that equals the last one set, so set another first.
        page.set_viewport_size({"width": size["width"] + 1, "height": size["height"]})
        page.set_viewport_size(size)


def _move_in_history(page: Page, steps: int) -> None:
    """Go back or forward in the history of the desktop's front tab, or of the page if it is not the desktop."""
    page.evaluate("steps => window.desktop ? desktop.traverse(steps) : history.go(steps)", steps)


class _BrowserTask(AbstractBrowserTask):  # type: ignore[misc]
    """An attempt as a BrowserGym task. A chat message ends it, or a backlog's day. The reward is given once."""

    def __init__(self, task: PathLike, reward: Reward, look: LookName | None, seed: int | None) -> None:
        self._seed = secrets.randbelow(FIRST_TEST_SEED) if seed is None else catalog.check_seed(seed)
        super().__init__(self._seed % 2**32)
        self.viewport, self.slow_mo, self.timeout = {"width": SCREEN[0], "height": SCREEN[1]}, 0, 30_000
        self._task, self._reward, self._look, self._rewarded = task, reward, look, False
        self._stack = ExitStack()
        self._answered = 0
        """How many of the agent's messages have ended a day."""

    def setup(self, page: Page) -> tuple[str, dict[str, Any]]:
        self.attempt = self._stack.enter_context(Simulator()).attempt(self._task, self._seed, look=self._look)
        # Block every other origin, or `goto` could open the scenario's file, which holds the answer.
        origin = self.attempt.url.partition("/w/")[0]
        page.context.route(re.compile(f"^(?!{re.escape(origin)}/)"), lambda route: route.abort("aborted"))
        # The desktop keeps each tab's history, and the browser's own Back would leave it.
        vars(page).update(go_back=partial(_move_in_history, page, -1), go_forward=partial(_move_in_history, page, 1))
        page.goto(self.attempt.url)
        info = {"seed": self._seed, "max_steps": self.attempt._attempt.instance.max_steps}
        return self.attempt.goal, info | self._day_info()

    def _day_info(self) -> dict[str, int]:
        desk = desk_of(self.attempt._attempt.world)
        return {"day": desk.day, "days": len(desk.days)} if desk else {}

    def _begin_next_day(self, page: Page) -> bool:
        """End a backlog's day, and open the desktop afresh. Return False if that day was the last."""
        if self.attempt.end_day() is None:
            return False
        page.goto(self.attempt.url)
        _wait_until_settled(page)
        return True

    def validate(self, page: Page, chat: Sequence[Mapping[str, Any]]) -> tuple[float, bool, str, dict[str, Any]]:
        after_greeting = chat[1:]
        messages = [each["message"] for each in after_greeting if each["role"] in ("assistant", "infeasible")]
        messages, self._answered = messages[self._answered :], len(messages)
        is_over = bool(messages) or self._rewarded or is_day_over(self.attempt._attempt.world)
        if not is_over or (not self._rewarded and self.attempt.day and self._begin_next_day(page)):
            return 0.0, False, "", self._day_info()
        already_rewarded, result = self._rewarded, self.finish("\n".join(messages))
        reward = result.score if self._reward == "score" else float(result.status == "passed")
        return 0.0 if already_rewarded else reward, True, "", {"result": result.to_dict(), **self._day_info()}

    def finish(self, message: str) -> Result:
        result = self.attempt.finish(message)
        if result.status == "error":
            raise PortalsimError(f"this episode has no grade: {result.error}")
        self._rewarded = True
        return result

    def teardown(self) -> None:
        self._stack.close()


class PortalEnv(BrowserEnv):  # type: ignore[misc]
    """The BrowserGym environment. `task` is as for `Simulator.attempt`, and `options` are BrowserGym's own."""

    metadata = {"render_modes": list[str]()}

    def __init__(self, task: PathLike, reward: Reward = "score", look: LookName | None = None, **options: Any) -> None:
        if reward not in ("score", "pass"):
            raise PortalsimError(unknown_name_message("reward", reward, ("score", "pass")))
        check_look(look)
        catalog.pick(str(task), 0)
        super().__init__(partial(_BrowserTask, task, reward, look), **{"pre_observation_delay": 0, **options})

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        try:
            with _newer_chromium(self.pw_chromium_kwargs):
                return super().reset(seed=seed, options=options)
        except BaseException:
            with suppress(Error):
                self.close()
            raise

    def finish(self, message: str = "") -> Result:
        """End the episode and grade it as it stands, for instance at a step limit."""
        return self._open_task().finish(message)

    def save(self, folder: PathLike, agent: str = "browsergym") -> Result:
        """Finish, and add the episode to a run folder."""
        self.finish()
        return self._open_task().attempt.save(folder, agent)

    def _wait_dom_loaded(self) -> None:
        """Wait for the portals, which change pages without loading them. BrowserGym calls this before it looks."""
        for page in self.context.pages:
            _wait_until_settled(page)

    def _get_obs(self) -> dict[str, Any]:
        """Observe, and drop the nodes in which a newer Chromium repeats each line of text."""
        observation: dict[str, Any] = super()._get_obs()
        _restore_viewport(self.page)
        if tree := observation.get("axtree_object"):
            duplicates = {
                node["nodeId"] for node in tree["nodes"] if node.get("role", {}).get("value") == "InlineTextBox"
            }
            tree["nodes"] = [node for node in tree["nodes"] if node["nodeId"] not in duplicates]
            for node in tree["nodes"]:
                node["childIds"] = [id for id in node.get("childIds", ()) if id not in duplicates]
        return observation

    def _open_task(self) -> _BrowserTask:
        if not isinstance(self.task, _BrowserTask):
            raise PortalsimError("no episode is open; call reset first")
        return self.task


def _register_tasks() -> None:
    register = partial(gymnasium.register, entry_point=f"{__name__}:PortalEnv", nondeterministic=True)
    register("browsergym/portalsim")
    for name in (*catalog.scenarios(), *(task.id for task in catalog.built_in_tasks() + catalog.generated_tasks())):
        register(f"browsergym/portalsim.{name.replace('/', '.')}", kwargs={"task": name})


_register_tasks()
