"""The proof of milestone rewards, on a seeded sample, and that it catches rewards which can be gamed."""

import pytest

from portalsim.agent_driver import progress, rewards
from portalsim.proof.rewards.audit import RewardFindings
from portalsim.proof.rewards.prove import Sample, prove_rewards

TASK = "den-bundled-visit/injection-only"


def proved(office, sample):
    found = RewardFindings()
    return found, prove_rewards(office(TASK).attempt.built, found, sample)


def test_no_mutant_loop_or_undo_earns_beyond_its_score(office):
    found, timing = proved(office, Sample(mutants=6, cycles=2))
    assert found.faults == []
    assert [found.counts[kind] for kind in ("mutants", "loops", "undos of something rewarded")] == [6, 2, 2]
    assert (len(timing.scored), len(timing.rewarded)) == (1, 3)


@pytest.mark.parametrize(
    ("broken", "sample", "fault"),
    [("take-back", Sample(0, 1), "is not taken back"), ("settling", Sample(0, 0), "ended after `sign_in`")],
)
def test_the_proof_catches(office, monkeypatch, broken, sample, fault):
    of = progress.Progress.of
    if broken == "take-back":
        monkeypatch.setattr(
            progress.Progress, "of", lambda self, world: max(of(self, world), self, key=lambda p: p.value)
        )
    else:
        monkeypatch.setattr(rewards.Rewards, "settle", lambda *_, **__: None)
    assert any(fault in each for each in proved(office, sample)[0].faults)
