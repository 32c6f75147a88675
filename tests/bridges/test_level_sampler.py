"""`portalsim.LevelSampler`, against simulated learners."""

import json
import math
import pickle
import random
import statistics
from collections import Counter

import numpy as np
import pytest

from portalsim import LevelSampler, PortalsimError, Result
from portalsim.tasks import catalog
from portalsim.tasks.suites import FIRST_TEST_SEED

from support import ROOT


def train(sampler, skill, count, late=1):
    """Draw for a learner that passes half at the level `skill(task, n)`. Return each task, and the chance of a pass."""
    dice, running, drawn = random.Random(0), [], []
    for n in range(count):
        task, _ = sampler.draw()
        drawn.append((task, 1 / (1 + math.exp(1.5 * (int(task[-1]) - skill(task, n))))))
        running.append((task, None if dice.random() < 0.1 else dice.random() < drawn[-1][1]))
        if len(running) >= late:
            sampler.record(*running.pop(dice.randrange(late)))
    return drawn


@pytest.mark.parametrize("target", [0.3, 0.7])
def test_each_family_is_kept_near_the_rate_on_its_own(target):
    sampler, skills = LevelSampler("generated-dme,backlog", pass_rate=target), {"g": 4, "b": 2.2}
    drawn = train(sampler, lambda task, n: skills[task[0]], 1600, late=32)[400:]
    for family in skills:
        assert statistics.fmean(chance for task, chance in drawn if task[0] == family) == pytest.approx(
            target, abs=0.06
        )


@pytest.mark.parametrize(("first", "last"), [(1.5, 4.5), (4.5, 1.5)])
def test_it_follows_a_policy_that_changes(first, last):
    drawn = train(LevelSampler("generated-dme"), lambda task, n: first + (last - first) * n / 2000, 2000, late=16)
    for start in range(400, 2000, 400):
        assert statistics.fmean(chance for _, chance in drawn[start : start + 400]) == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(("skill", "level"), [(-9, 1), (19, 5)])
def test_a_rate_that_is_out_of_reach_gives_the_nearest_level(skill, level):
    sampler = LevelSampler("backlog")
    assert {task for task, _ in train(sampler, lambda task, n: skill, 90)[60:]} == {f"backlog/level-{level}"}
    assert sampler.summary()[f"backlog/level-{level}"]["share"] == 1


def test_outages_count_for_nothing():
    sampler, task = LevelSampler("backlog/level-2"), "backlog/level-2"
    for outcome in (None, math.nan, np.float32("nan"), np.True_, 0.0, 1):
        sampler.record(task, outcome)
    for status in ("error", "passed"):
        sampler.record_result(Result(task, 0, status))
    assert sampler.summary() == {task: {"outcomes": 4, "pass_rate": 0.75, "share": 1}}


def test_a_seed_or_a_saved_state_gives_the_same_draws():
    def go_on(sampler):
        return train(sampler, lambda task, n: 3, 100), sampler.draw()

    first, restored = LevelSampler(seed=5), LevelSampler()
    assert go_on(first) == go_on(LevelSampler(seed=5)) != go_on(LevelSampler(seed=6))
    restored.load_state_dict(json.loads(json.dumps(first.state_dict())))
    assert go_on(pickle.loads(pickle.dumps(first))) == go_on(restored) == go_on(first)


@pytest.mark.parametrize("split", ["train", "test"])
def test_tasks_with_no_level_are_one_family_and_nothing_is_from_the_other_split(split):
    own = next((ROOT / "tasks/scenarios").glob("*/patient-age.yaml"))
    patterns = ["generated-dme", "lumbar-mri", "den-duplicate", *[own] * (split == "test")]
    sampler = LevelSampler(patterns, split=split)
    draws = [sampler.draw() for _ in range(400)]
    assert {seed >= FIRST_TEST_SEED for _, seed in draws} == {split == "test"}
    assert len({seed for _, seed in draws}) == 400
    counts = Counter(task for task, _ in draws)
    assert 160 < counts.pop("generated-dme/level-1") < 240
    assert {catalog.pick(task, 0).id for task in counts} == {
        task.id for task in catalog.select(map(str, patterns[1:]), split)
    }
    for task in counts:
        sampler.record(task, True)
    assert len({each["share"] for each in sampler.summary().values() if each["outcomes"]}) == 1


def test_bad_input_is_refused_and_changes_nothing():
    sampler = LevelSampler("backlog")
    state = sampler.state_dict()
    for misuse, why in [
        (lambda: LevelSampler(pass_rate=50), "above 0 and below 1"),
        (lambda: LevelSampler(pass_rate=math.nan), "above 0 and below 1"),
        (lambda: LevelSampler(window=0), "window is a whole number"),
        (lambda: LevelSampler(split=None), "one split"),
        (lambda: LevelSampler(seed=-1), "a seed is"),
        (lambda: LevelSampler("den-duplicate"), "none of these tasks is in the train split"),
        (lambda: sampler.record("backlog/level-9", True), "unknown task"),
        (lambda: sampler.record("backlog/level-1", 0.6), "whether the episode passed"),
        (lambda: sampler.record("backlog/level-1", "failed"), "whether the episode passed"),
        (lambda: sampler.load_state_dict(state | {"draws": -1}), "not a sampler's state: draws"),
        (lambda: sampler.load_state_dict(LevelSampler().state_dict()), "of other tasks"),
    ]:
        with pytest.raises(PortalsimError, match=why):
            misuse()
    assert sampler.state_dict() == state
