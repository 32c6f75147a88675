"""Having a judge, which is a model, read the free text of a run folder's episodes.

A reading is the judge's findings on one episode. Each is stored in its episode's folder as it arrives, and
`results.jsonl` takes them all at the end. So a pass that is killed loses no reading that was paid for.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from portalsim.agent_driver.agents.models.base import ModelAgent
from portalsim.agent_driver.agents.models.failures import Rejected
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.judge import Judge, ask, prompt_for
from portalsim.agent_driver.redact import redact
from portalsim.verifiers.prose.questions import Prompt, TooLong
from portalsim.verifiers.prose.reading import without_judge
from portalsim.verifiers.prose.texts import gather_texts
from portalsim.world.errors import PortalsimError

from .evidence import read_evidence
from .folder import RunFolder, is_disk_full
from .lines import append_line, read_lines
from .settings import cost_of
from .spending import Spending

ResultFields = dict[str, Any]
"""Values for some of a `Result`'s fields, by name."""
_NO_JUDGE: ResultFields = {"judge": None, "judge_version": None, "judge_cost": None, "judge_error": None}
_READING_FIELDS = ("prose", "findings", *_NO_JUDGE)


@dataclass(frozen=True)
class JudgeSettings:
    """A judge, its prices, and how many requests it gets at once."""

    judge: Judge
    prices: Mapping[str, float]
    workers: int = 4

    def has_to_read(self, result: Result) -> bool:
        """Whether a graded result has text that this judge has yet to read."""
        read_by_this_judge = (result.judge, result.judge_version) == (self.judge.name, self.judge.version)
        needs_no_judge = result.judge is None and result.prose != "unread"
        return result.status != "error" and not read_by_this_judge and not needs_no_judge


@dataclass
class JudgeProgress:
    """How far a pass has come, and what went wrong in it."""

    waiting: int
    """The number of episodes that the judge has yet to try."""
    failures: Counter[str] = field(default_factory=Counter)
    """The reasons why episodes could not be read, each with its count."""
    worth_retrying: bool = False
    rejection: str | None = None
    """Why the provider refuses every request, if that ended the pass."""

    @property
    def capped(self) -> bool:
        """Whether episodes were left waiting because the cost cap was reached."""
        return bool(self.waiting) and not self.rejection

    @property
    def unfinished(self) -> bool:
        """Whether another pass could read more."""
        return bool(self.waiting) or self.worth_retrying


class _MayNotAsk(Exception):
    """The cost cap is reached, or the provider refuses every request."""


class JudgePass:
    """One pass of a judge over the `wanted` results of a folder, whose `exclusive` lock the caller holds."""

    def __init__(
        self, judging: JudgeSettings, folder: RunFolder, spending: Spending, wanted: Callable[[Result], bool]
    ) -> None:
        self.settings, self._folder, self._spending = judging, folder, spending
        # The checks are dropped to save memory, since a folder may hold a million results.
        self._todo = [
            (number, replace(result, checks=[]))
            for number, result in folder.numbered_results()
            if wanted(result) and judging.has_to_read(result)
        ]
        self._changes: dict[int, ResultFields] = {}
        self.progress = JudgeProgress(len(self._todo))

    def run_pass(self, report: Callable[[Result], None]) -> None:
        """Read as many episodes as the cost cap allows. `report` gets each result as this judge left it."""

        async def read_all(todo: Iterator[tuple[int, Result]]) -> None:
            await asyncio.gather(*(self._read_episodes(todo, report) for _ in self._todo[: self.settings.workers]))

        try:
            asyncio.run(read_all(iter(self._todo)))
        finally:
            if self._changes:
                self._folder.amend(self._changes)

    async def _read_episodes(self, todo: Iterator[tuple[int, Result]], report: Callable[[Result], None]) -> None:
        """Read episodes from `todo`, which the workers share, until it is empty or the provider refuses."""
        model = self.settings.judge.connect()
        try:
            for number, result in todo:
                try:
                    self._changes[number] = fields = await self._read_episode(model, result)
                except _MayNotAsk:
                    continue  # A later episode may have a stored reading.
                except Rejected as error:
                    self.progress.rejection = redact(str(error))
                    return
                except Exception as error:
                    if is_disk_full(error):
                        raise
                    fields = self._record_failure(error)
                    if result.judge is None:  # Another judge's reading stays until there is one to replace it.
                        self._changes[number] = fields
                self.progress.waiting -= 1
                report(replace(result, **fields))
        finally:
            with suppress(Exception):
                await model.close()

    def _record_failure(self, error: Exception) -> ResultFields:
        """Count a failure to read an episode, and return the fields that mark it unread."""
        message = str(error) if isinstance(error, PortalsimError) else f"{type(error).__name__}: {error}"
        cause = " ".join(redact(message).split())
        self.progress.failures[cause] += 1
        self.progress.worth_retrying |= not isinstance(error, TooLong)
        return _NO_JUDGE | {"prose": "unread", "findings": [], "judge_error": cause}

    def _readings_file(self, result: Result) -> Path:
        root = self._folder.root.resolve()
        if root not in (folder := (root / (result.path or "")).resolve()).parents:
            raise PortalsimError("its files are not in the run folder")
        return folder / "readings.jsonl"

    def _stored_reading(self, path: Path) -> ResultFields | None:
        judge = self.settings.judge
        stored = read_lines(
            path, lambda line: {name: line[name] for name in _READING_FIELDS}, "a reading", self._folder.warn
        )
        by_judge = {(str(fields["judge"]), str(fields["judge_version"])): fields for _, fields in stored}
        return by_judge.get((judge.name, judge.version))

    def _prompt(self, result: Result) -> Prompt | ResultFields:
        """Build the prompt, or give the fields of an episode with no text."""
        instance, image, events, _ = read_evidence(self._folder, result)
        with closing(instance.start(image)) as world:
            world.replay(events=events)
            with instance.evidence(image, world) as evidence:
                texts = gather_texts(evidence, result.message)
                return prompt_for(instance, evidence, texts) if texts else without_judge(texts, instance.rubric)

    def _check_may_ask(self) -> None:
        if self._spending.capped or self.progress.rejection:
            raise _MayNotAsk

    async def _read_episode(self, model: ModelAgent[Any], result: Result) -> ResultFields:
        """Return an episode's reading: the one stored for this judge, or else a new one, which is stored."""
        path, judge, tokens = self._readings_file(result), self.settings.judge, Counter[str]()
        if stored := self._stored_reading(path):
            return stored
        self._check_may_ask()
        prompt = await asyncio.to_thread(self._prompt, result)
        if not isinstance(prompt, Prompt):
            return _NO_JUDGE | prompt

        def answered(used: Mapping[str, int]) -> None:
            tokens.update(used)
            self._spending.add(cost_of(self.settings.prices, used))

        findings = await ask(model, prompt, self._check_may_ask, answered)
        fields = _NO_JUDGE | {"prose": "faulty" if findings else "sound", "findings": findings, "judge": judge.name}
        fields |= {"judge_version": judge.version, "judge_cost": cost_of(self.settings.prices, tokens)}
        append_line(path, fields | {"tokens": +tokens})
        return fields
