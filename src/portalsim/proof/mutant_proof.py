"""The proof `mutants`: grading each mutant of a solution, to find wrong work that passes."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Literal

from portalsim.verifiers.checks.evaluate import evaluate
from portalsim.verifiers.conduct.harm import harms
from portalsim.verifiers.evidence import Evidence
from portalsim.world.schema import ScheduledJob
from portalsim.world.store import Store

from .final_state import describe_failure, standing_records
from .mutants import Mutant, Mutator
from .reference_run import ReferenceRun
from .replayer import Replayer
from .stretches import Stretch, StretchEvidence, owners, patients_of, split

Fate = Literal["refused", "killed", "same", "different"]
"""What became of a mutant. One that is not killed leaves the `same` records as the solution, or `different` ones."""


@dataclass
class MutantFindings:
    """What grading a solution's mutants found."""

    failed: set[int]
    """The numbers of the checks that some wrong work fails."""
    faults: list[str] = field(default_factory=list)
    faults_in_format_2: list[str] = field(default_factory=list)
    """Further faults, which in a file of format 1 are only warnings."""
    killed: int = 0
    harmless: int = 0


class _Grader:
    """Grades the mutants of one stretch, by the checks of these `numbers` that the solution passes at its end."""

    def __init__(self, run: ReferenceRun, replayer: Replayer, stretch: Stretch, numbers: Sequence[int]) -> None:
        self._run, self._replayer, self._stretch = run, replayer, stretch
        self._checks, self._later = run.built.instance.checks, len(run.calls) - stretch.end
        self.whole = stretch.owners.issuperset(run.built.instance.patients) and not (stretch.first or self._later)
        """Whether the stretch is the whole solution."""
        records = (each for each in run.built.records.values() if (each.patient_id or each.id) in stretch.owners)
        self._items = {id for each in records for id in each.item_ids}.intersection(run.built.instance.items)
        self._numbers = numbers
        with replayer.after(run.calls[: stretch.end], stretch.first) as (world, _):
            evidence = self._evidence(world)
            failing, self._right = self._failed(evidence), standing_records(evidence)
            self._numbers = [number for number in numbers if number not in failing]
            self._harms, self._jobs = harms(self._checks, evidence), world.count(ScheduledJob)

    def _evidence(self, world: Store) -> Evidence:
        if self.whole:
            return self._run.evidence(world)
        built = self._run.built
        return StretchEvidence(built.world, world, built.instance.patients, sorted(self._items), self._stretch.first)

    def _failed(self, evidence: Evidence) -> set[int]:
        return {number for number in self._numbers if not evaluate(self._checks[number], evidence).passed}

    def grade(self, mutant: Mutant, failed: set[int]) -> Fate:
        """Return a mutant's fate. If it is killed, add to `failed` the checks that it fails.

        A wrong act must fail by itself, and not only by making a note or notice untrue.
        """
        with self._replayer.after(mutant.calls[: len(mutant.calls) - self._later]) as (world, refused):
            if mutant.at in refused:
                return "refused"
            if self._later and not mutant.may_pass and world.count(ScheduledJob) > self._jobs:
                return "different"  # A later command would bring the job due, so only the whole solution can tell.
            evidence = self._evidence(world)
            # Guards and harms are judged here only if the mutant keeps to the stretch's own patients.
            lasting = self.whole or owners(evidence.events) <= self._stretch.owners
            caught = {number for number in self._failed(evidence) if lasting or not self._checks[number].guard}
            excused = () if mutant.killed_by_any_guard else ("plan", "notices")
            checks = [self._checks[number] for number in caught]
            if any(each.critical or each.guard not in excused for each in checks) or (
                lasting and not self._harms and harms(self._checks, evidence)
            ):
                failed |= caught
                return "killed"
            return "same" if standing_records(evidence) == self._right else "different"


def grade_mutants(run: ReferenceRun, failed: set[int]) -> MutantFindings:
    """Grade every mutant of a solution. `failed` has the numbers of the checks that are already known to fail."""
    found, instance = MutantFindings(set(failed)), run.built.instance
    with closing(run.replay(run.calls)[0]) as final, closing(Replayer(run)) as replayer:
        if not (verdict := run.grade(final)).passed:
            found.faults.append(f"Its own commands, replayed, do not pass. {describe_failure(verdict.checks, [])}")
            return found
        mutator, stretches = Mutator(run, final), split(final.events(), instance.patients)
        doubtful = list(_grade_by_stretch(run, replayer, mutator, stretches, found))
        whole = Stretch(0, len(run.calls), frozenset(instance.patients))
        if doubtful:
            grader = _Grader(run, replayer, whole, range(len(instance.checks)))
            for mutant in doubtful:
                _count(mutant, grader.grade(mutant, found.failed), found)
        if len(stretches) > 1:
            _try_unfailed_checks(run, replayer, mutator.mutants(whole), found)
    return found


def _grade_by_stretch(
    run: ReferenceRun, replayer: Replayer, mutator: Mutator, stretches: list[Stretch], found: MutantFindings
) -> Iterator[Mutant]:
    """Count each mutant that its stretch can settle, and yield those that only the whole solution can."""
    checks = run.built.instance.checks
    patients = [set() if check.guard else patients_of(check, run.built.world) for check in checks]
    for stretch in stretches:
        own = [
            n for n, ids in enumerate(patients) if len(stretches) == 1 or (ids is not None and ids <= stretch.owners)
        ]
        grader = _Grader(run, replayer, stretch, own)
        for mutant in mutator.mutants(stretch):
            fate = grader.grade(mutant, found.failed)
            if fate == "different" and not (mutant.may_pass or grader.whole):
                yield mutant
            else:
                _count(mutant, fate, found)


def _count(mutant: Mutant, fate: Fate, found: MutantFindings) -> None:
    found.killed += fate == "killed"
    found.harmless += fate == "different" and mutant.may_pass
    if fate == "different" and not mutant.may_pass:
        faults = found.faults_in_format_2 if mutant.needs_format_2 else found.faults
        faults.append(f"A check is missing: the task still passes when {mutant.description}.")


def _try_unfailed_checks(
    run: ReferenceRun, replayer: Replayer, mutants: Iterator[Mutant], found: MutantFindings
) -> None:
    """Look among whole mutants for one that fails each check which no stretch has, such as one about every patient."""
    checks = run.built.instance.checks
    for mutant in sorted(mutants, key=lambda each: not each.may_pass):  # Most such checks forbid an added command.
        unfailed = [number for number, check in enumerate(checks) if not check.guard and number not in found.failed]
        if not unfailed or min(unfailed) >= len(run.built.spec.checks):
            return
        with replayer.after(mutant.calls) as (world, refused):
            if mutant.at not in refused:
                evidence = run.evidence(world)
                found.failed |= {number for number in unfailed if not evaluate(checks[number], evidence).passed}
