"""Having a judge read a run folder.

Each reading is stored in its episode's folder as it arrives, and `results.jsonl` takes them all at the end. So a pass
that is killed has paid for nothing that the next must ask again.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from portalsim.agent_driver.agents.models.base import ModelAgent, Rejected
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.judge import Judge, ask, prompt_for
from portalsim.agent_driver.redact import redact
from portalsim.verifiers.prose.questions import Prompt, TooLong
from portalsim.verifiers.prose.reading import without_judge
from portalsim.verifiers.prose.texts import gather
from portalsim.world.errors import PortalsimError

from .evidence import read_evidence
from .folder import RunFolder, is_full
from .lines import append_line, read_lines
from .settings import cost_of
from .spending import Spending

Fields = dict[str, Any]
_BLANK: Fields = {"judge": None, "judge_version": None, "judge_cost": None, "judge_error": None}
_STORED = ("prose", "findings", *_BLANK)


@dataclass(frozen=True)
class Judging:
    judge: Judge
    prices: Mapping[str, float]
    workers: int = 4
    """Requests at once."""

    def has_to_read(self, result: Result) -> bool:
        by_this = (result.judge, result.judge_version) == (self.judge.name, self.judge.version)
        needs_none = result.judge is None and result.prose != "unread"
        return result.status != "error" and not by_this and not needs_none


@dataclass
class Progress:
    waiting: int
    """Episodes that the judge has yet to try."""
    failures: Counter[str] = field(default_factory=Counter)
    """Why episodes could not be read."""
    worth_retrying: bool = False
    rejection: str | None = None
    """Why the provider takes no request, if that ended the pass."""

    @property
    def capped(self) -> bool:
        return bool(self.waiting) and not self.rejection

    @property
    def unfinished(self) -> bool:
        return bool(self.waiting) or self.worth_retrying


class _Capped(Exception):
    pass


class Pass:
    """One pass over a folder, which the caller has `held`."""

    def __init__(
        self, judging: Judging, folder: RunFolder, spending: Spending, wanted: Callable[[Result], bool]
    ) -> None:
        self._judging, self._folder, self._spending = judging, folder, spending
        # Without their checks, since a folder may hold a million.
        self._todo = [
            (number, replace(result, checks=[]))
            for number, result in folder.numbered_results()
            if wanted(result) and judging.has_to_read(result)
        ]
        self._changes: dict[int, Fields] = {}
        self.progress = Progress(len(self._todo))

    def carry_out(self, report: Callable[[Result], None]) -> None:
        """Read all that the cap allows. `report` gets each result as this judge left it."""

        async def read_all(todo: Iterator[tuple[int, Result]]) -> None:
            await asyncio.gather(*(self._read_on(todo, report) for _ in self._todo[: self._judging.workers]))

        try:
            asyncio.run(read_all(iter(self._todo)))
        finally:
            if self._changes:
                self._folder.amend(self._changes)

    async def _read_on(self, todo: Iterator[tuple[int, Result]], report: Callable[[Result], None]) -> None:
        model = self._judging.judge.connect()
        try:
            for number, result in todo:
                try:
                    self._changes[number] = fields = await self._reading(model, result)
                except _Capped:
                    continue  # A later episode may have a stored reading.
                except Rejected as error:
                    self.progress.rejection = redact(str(error))
                    return
                except Exception as error:
                    if is_full(error):
                        raise
                    fields = self._failure(error)
                    if result.judge is None:  # Another judge's reading stays until there is one to replace it.
                        self._changes[number] = fields
                self.progress.waiting -= 1
                report(replace(result, **fields))
        finally:
            with suppress(Exception):
                await model.close()

    def _failure(self, error: Exception) -> Fields:
        said = str(error) if isinstance(error, PortalsimError) else f"{type(error).__name__}: {error}"
        cause = " ".join(redact(said).split())
        self.progress.failures[cause] += 1
        self.progress.worth_retrying |= not isinstance(error, TooLong)
        return _BLANK | {"prose": "unread", "findings": [], "judge_error": cause}

    def _readings_file(self, result: Result) -> Path:
        root = self._folder.root.resolve()
        if root not in (folder := (root / (result.path or "")).resolve()).parents:
            raise PortalsimError("its files are not in the run folder")
        return folder / "readings.jsonl"

    def _stored(self, path: Path) -> Fields | None:
        judge = self._judging.judge
        stored = read_lines(path, lambda line: {name: line[name] for name in _STORED}, "a reading", self._folder.warn)
        by_judge = {(str(fields["judge"]), str(fields["judge_version"])): fields for _, fields in stored}
        return by_judge.get((judge.name, judge.version))

    def _prompt(self, result: Result) -> Prompt | Fields:
        """Build the prompt, or give the fields of an episode with no text."""
        instance, image, events, _ = read_evidence(self._folder, result)
        with closing(instance.start(image)) as world:
            world.replay(events=events)
            with instance.evidence(image, world) as evidence:
                texts = gather(evidence, result.message)
                return prompt_for(instance, evidence, texts) if texts else without_judge(texts, instance.rubric)

    def _asking(self) -> None:
        if self._spending.capped or self.progress.rejection:
            raise _Capped

    async def _reading(self, model: ModelAgent[Any], result: Result) -> Fields:
        path, judge, tokens = self._readings_file(result), self._judging.judge, Counter[str]()
        if stored := self._stored(path):
            return stored
        self._asking()
        prompt = await asyncio.to_thread(self._prompt, result)
        if not isinstance(prompt, Prompt):
            return _BLANK | prompt

        def answered(used: Mapping[str, int]) -> None:
            tokens.update(used)
            self._spending.add(cost_of(self._judging.prices, used))

        findings = await ask(model, prompt, self._asking, answered)
        fields = _BLANK | {"prose": "faulty" if findings else "sound", "findings": findings, "judge": judge.name}
        fields |= {"judge_version": judge.version, "judge_cost": cost_of(self._judging.prices, tokens)}
        append_line(path, fields | {"tokens": +tokens})
        return fields
