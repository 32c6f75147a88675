"""The Gymnasium bridge: the environment `portalsim/Portal-v0`, which importing this module registers."""

import io
import json
import math
import os
import threading
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from PIL import Image, ImageOps

from portalsim.agent_driver.actions import INVALID
from portalsim.agent_driver.agents.models.chat import Chat, Images, check_images
from portalsim.agent_driver.agents.models.chat_format import Format
from portalsim.agent_driver.conditions import Conditions, Observe, Prompt
from portalsim.agent_driver.contract import Observation, Result
from portalsim.agent_driver.driver import SCREEN, check_screen
from portalsim.async_simulator import PathLike
from portalsim.runs.folder import RunFolder
from portalsim.runs.shown_answers import ShownAnswers
from portalsim.simulator import Episode, Simulator
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED, Split, seeds_in
from portalsim.world.errors import PortalsimError, unknown_name_message
from portalsim.world.looks import LookName

from .registration import register_with_gymnasium
from .sampler import LevelSampler
from .task_selection import Patterns, select
from .text_space import AnyText

_SHORT_TEXT, _LONG_TEXT = 20_000, 500_000
"""The most characters in a text of an observation or an action."""
_LONGEST_REPLY = 128_000
_RESET_OPTIONS = ("task", "seed", "after")


class _SharedSimulators:
    """The simulators that a process's environments share, one for each screen size.

    A forked process has none of its parent's threads, so it starts with none.
    """

    def __init__(self) -> None:
        self._clear()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._clear)

    def _clear(self) -> None:
        self._lock = threading.Lock()
        self._running: dict[tuple[int, int], Simulator] = {}
        self._users = Counter[tuple[int, int]]()

    def acquire(self, screen: tuple[int, int]) -> Simulator:
        with self._lock:
            if screen not in self._running:
                self._running[screen] = Simulator(screen=screen)
            self._users[screen] += 1
            return self._running[screen]

    def release(self, screen: tuple[int, int]) -> None:
        """Give a simulator back, and close it if no environment is left using it."""
        with self._lock:
            self._users[screen] -= 1
            if not self._users[screen]:
                self._running.pop(screen).close()


_SIMULATORS = _SharedSimulators()


class PortalEnv(gymnasium.Env[dict[str, Any], Any]):
    """Episodes as a Gymnasium environment, as docs/bridges.md describes. Nothing starts before the first reset."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}

    def __init__(
        self,
        tasks: Patterns | None = None,
        *,
        split: Split | None = None,
        sampler: LevelSampler | None = None,
        convention: str | None = None,
        chat_options: Mapping[str, Any] | None = None,
        message_images: Images = "url",
        reward: Literal["score", "pass", "milestones", "none"] = "score",
        outage: Literal["raise", "nan"] = "raise",
        prompt: Prompt = "goal",
        observe: Observe = "screenshot",
        max_steps: int | None = None,
        look: LookName | None = None,
        screen: tuple[int, int] = SCREEN,
        out: PathLike | None = None,
        agent: str = "gymnasium",
        render_mode: str | None = None,
    ) -> None:
        for name, value, choices in (
            ("reward", reward, ("score", "pass", "milestones", "none")),
            ("outage", outage, ("raise", "nan")),
            ("render mode", render_mode or "rgb_array", ("rgb_array",)),
        ):
            if value not in choices:
                raise PortalsimError(unknown_name_message(name, value, choices))
        if reward == "none" and out is None:
            raise PortalsimError('with reward="none" the grades go only to a run folder, so name one as `out`')
        if sampler is not None:
            if not isinstance(sampler, LevelSampler) or tasks is not None or split not in (None, sampler.split):
                raise PortalsimError(
                    "`sampler` is a portalsim.LevelSampler, which takes the tasks and the split itself"
                )
            tasks, split = sampler.tasks, sampler.split
        self._tasks, self._split, self.sampler = select(tasks, split), split, sampler
        self._blank_chat = _chat_for(convention, chat_options, observe)
        self._message_images = check_images(message_images)
        self._conditions = Conditions(
            prompt,
            observe or "screenshot",
            max_steps,
            memory=bool(self._blank_chat and self._blank_chat.memory),
            look=look,
            reward="milestones" if reward == "milestones" else "final",
        ).for_tasks(self._tasks)
        if observe == "fhir":
            self.metadata = self.metadata | {"render_modes": []}
            if render_mode:
                raise PortalsimError("a `fhir` episode has no screen to render")
        self._screen = check_screen(screen)
        self._reward, self._outage, self._agent, self.render_mode = reward, outage, agent, render_mode
        self._out = None if out is None else RunFolder(Path(out).resolve()).root
        self._answers_shown = ShownAnswers(self._out)
        self._simulator: Simulator | None = None
        self._episode: Episode | None = None
        self._chat: Chat | None = None
        self._is_sampled = False
        """Whether the sampler is still to be told the open episode's outcome."""
        self._png = b""

        self._text_limits = {
            "goal": _SHORT_TEXT,
            "error": _SHORT_TEXT,
            "output": _LONG_TEXT if observe == "fhir" else _SHORT_TEXT,
        }
        self._text_limits |= {"guide": _LONG_TEXT} if prompt != "goal" else {}
        self._text_limits |= {"tree": _LONG_TEXT} if self._conditions.has_tree else {}
        parts: dict[str, spaces.Space[Any]] = {name: AnyText(limit) for name, limit in self._text_limits.items()}
        if self._conditions.has_pictures:
            parts["screenshot"] = spaces.Box(0, 255, (self._screen[1], self._screen[0], 3), np.uint8)
        self.observation_space = spaces.Dict(parts)
        # A random action is an unreadable one. Over FHIR that takes a call's tag, since a reply with no call is `done`.
        prefix = "<tool_call>" if observe == "fhir" else ""
        self.action_space = AnyText(_LONGEST_REPLY, prefix) if convention else AnyText(_SHORT_TEXT)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        options = options or {}
        task, instance_seed = self._choose_instance(options)
        self._close_episode()
        self._simulator = self._simulator or _SIMULATORS.acquire(self._screen)
        after = options.get("after", 0)
        self._episode = self._simulator._episode(
            task, instance_seed, self._conditions, after, keep="all" if self._out else "turns"
        )
        self._first_step, self._chat = self._episode.observe().step, self._blank_chat and self._blank_chat.copy()
        self._is_sampled = self.sampler is not None and task.id in {each.id for each in self._tasks}
        if after or self._conditions.gives_solution or self._reward == "milestones":
            self._answers_shown.add(task.id, instance_seed, self._agent)
        self._episode_info = {"scenario": catalog.alias(task.scenario), "seed": instance_seed}
        return self._observation_and_info(self._episode.observe())

    def _choose_instance(self, options: dict[str, Any]) -> tuple[catalog.Task, int]:
        """Return the next task and seed: those that `options` names, or else random ones."""
        for name in options.keys() - set(_RESET_OPTIONS):
            raise PortalsimError(unknown_name_message("option", name, _RESET_OPTIONS))
        task = self._tasks[self.np_random.integers(len(self._tasks))]
        drawn = self.np_random.integers(FIRST_TEST_SEED)
        if self.sampler:  # The key is this environment's, so that copies of a sampler in other processes differ.
            task = catalog.pick(self.sampler._draw("gymnasium", drawn).task, 0)
        [seed] = seeds_in(self._split, [catalog.check_seed(options.get("seed", drawn))])
        if "task" in options:
            task = catalog.pick(str(options["task"]), seed)
            if self._split and task.split not in (self._split, None):
                raise PortalsimError(f"{options['task']} is not in the {self._split} split")
        return task, seed

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode is None:
            raise gymnasium.error.ResetNeeded("no episode is open; call reset()")
        seen = episode.step(self._chat.read(action) if self._chat else _decode_action(action))
        observation, info = self._observation_and_info(seen)
        milestone = episode.rewards[-1] if self._reward == "milestones" and episode.rewards else 0.0
        if not seen.done:
            return observation, milestone, False, False, info
        result = self._finish(episode)
        self._episode = None
        episode.close()
        if result.status == "error" and self._outage == "raise":
            raise PortalsimError(f"the episode has no grade, so no reward: {result.error}")
        if self._reward != "none":
            self._answers_shown.add(result.task, result.seed, self._agent)
            info["result"] = result
        if result.status == "error":
            return observation, math.nan, False, True, info
        reward = {"score": result.score, "pass": result.status == "passed"}.get(self._reward, milestone)
        return observation, float(reward), result.ended == "done", result.ended != "done", info

    def _finish(self, episode: Episode) -> Result:
        """Grade an episode, and save it if there is a run folder. It is privileged if its answer was shown before."""
        result = episode.finish()
        if self.sampler and self._is_sampled:
            self._is_sampled = False  # Saving may fail, and be tried again.
            self.sampler.record_result(result)
        shown = self._answers_shown.has(result.task, result.seed, self._agent)
        if self._out:
            return episode._save_marking_privileged(self._out, self._agent, shown)
        return replace(result, privileged=result.privileged or shown)

    def _observation_and_info(self, seen: Observation) -> tuple[dict[str, Any], dict[str, Any]]:
        """Convert an observation to Gymnasium's form, and keep its screenshot for `render`."""
        output = "\n".join(result.output for result in seen.results if result.output)
        texts = {"goal": seen.goal, "error": seen.error, "output": output, "guide": seen.guide, "tree": seen.tree}
        observation: dict[str, Any] = {name: (texts[name] or "")[:limit] for name, limit in self._text_limits.items()}
        self._png = seen.screenshot
        if seen.screenshot:
            observation["screenshot"] = self._pixels()
        elif self.render_mode and self._episode:
            self._png = (self._episode._episode.folder / f"{seen.step:04}.png").read_bytes()
        days = {"day": seen.day, "days": seen.days} if seen.day else {}
        info = self._episode_info | {"step": seen.step, "max_steps": seen.max_steps} | days
        return observation, info | self._request(seen)

    def _request(self, seen: Observation) -> dict[str, Any]:
        """Show the chat an observation, and return what `info` says of the model's next request."""
        if not self._chat:
            return {}
        self._chat.show(seen)
        request = {"messages": self._chat.messages(self._message_images), "unreadable": self._chat.unreadable}
        return request | ({"tools": tools} if (tools := self._chat.tools) else {})

    def _pixels(self) -> NDArray[np.uint8]:
        picture: Image.Image = Image.open(io.BytesIO(self._png))
        picture = picture if picture.mode == "RGB" else picture.convert("RGB")
        if picture.size != self._screen:  # A zoom has its region's shape.
            picture = ImageOps.pad(picture, self._screen, centering=(0, 0))
        return np.array(picture)

    def render(self) -> Any:
        return self._pixels() if self.render_mode and self._png else None

    def _close_episode(self) -> None:
        """Close any open episode. One that took a step is graded, so that no run folder or sampler misses a failure."""
        episode, self._episode = self._episode, None
        if episode:
            with episode:
                if (self._out or self._is_sampled) and episode.observe().step > self._first_step:
                    self._finish(episode)

    def close(self) -> None:
        try:
            self._close_episode()
        finally:
            if self._simulator:
                self._simulator = None
                _SIMULATORS.release(self._screen)


def _chat_for(convention: str | None, options: Mapping[str, Any] | None, observe: Observe) -> Chat | None:
    """Make the chat that each episode gets a copy of, or return None if actions are JSON."""
    if convention is None:
        if options:
            raise PortalsimError('`chat_options` needs a `convention`, such as "portalsim"')
        return None
    if not isinstance(options := options or {}, Mapping) or "convention" in options:
        raise PortalsimError("`chat_options` is a dict of a chat's options, all but its `convention`")
    chat = Chat(convention=convention, **options)
    Format(convention=convention).check(observe)
    return chat


def _decode_action(action: Any) -> Any:
    """Decode an action that is JSON text. Bad JSON becomes an invalid action, which costs a step."""
    try:
        if isinstance(action, str):
            return json.loads(action)
    except (ValueError, RecursionError) as error:
        return {"type": INVALID, "why": f"the action is not valid JSON: {error}"}
    return action


register_with_gymnasium()
