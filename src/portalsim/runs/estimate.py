"""What a run's model will use in tokens, and cost, worked out before the run with no request and no episode."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from portalsim.agent_driver.agents import models
from portalsim.agent_driver.agents.models import prompts
from portalsim.agent_driver.agents.models.base import Footprint
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Observation
from portalsim.tasks.catalog import Task
from portalsim.verifiers.prose.questions import INSTRUCTIONS

from .settings import Settings, cost_of

_CHARACTERS = 3
"""In a token."""
_SHARE_ON_SCREEN, _SHARE_BY_API = 0.46, 0.11
"""The reference solutions' steps over the generous count that their playbooks declare, across the catalogue."""
_DETOUR = 3
"""The high end takes this many times the reference's steps."""
_REPLIES = 100, 500
"""Tokens of a reply, thinking included, at the low end and at the high."""
_TREE, _FHIR_REPLY, _RESULT = 1200, 1000, 50
"""Tokens of a tree, of the reply to a FHIR call, and of the words around either or a screenshot."""
_GOAL, _GUIDE, _STEP_OF_GUIDE, _RETOLD = 100, 800, 15, 800
_JUDGED = (1000, 200), (4000, 2000)
"""Tokens of an episode's texts and facts, and of a judge's answer, at the low end and at the high."""


@dataclass
class Estimate:
    low: Counter[str] = field(default_factory=Counter)
    high: Counter[str] = field(default_factory=Counter)
    most: Counter[str] = field(default_factory=Counter)
    """If every episode spends its whole step budget."""


def likely_steps(task: Task, by_api: bool) -> int:
    """About as many as the reference solution takes, without playing it."""
    declared = sum(step.cost for step in task.spec().steps)
    return math.ceil(declared * (_SHARE_BY_API if by_api else _SHARE_ON_SCREEN)) + 1


@cache
def episode_tokens(footprint: Footprint, opening: int, view: int, reply: int, steps: int) -> Counter[str]:
    """Of one request for each step. `view` is what a step shows. What the last request held is a cache hit."""
    tokens, fixed = Counter[str](output=reply * steps), opening + footprint.preamble
    views = turns = cached = 0
    for _ in range(steps):
        views += 1
        held = fixed + views * view + turns * (reply + _RESULT)
        if views > footprint.most_views or held > footprint.most_tokens or turns >= footprint.most_turns:
            if not footprint.keeps_replies:
                views, turns, fixed = min(views, footprint.kept_views), 0, opening + footprint.preamble + _RETOLD
            elif turns >= footprint.most_turns:
                turns //= 2
            views = footprint.kept_views if views > footprint.most_views else views
            held, cached = fixed + views * view + turns * (reply + _RESULT), opening + footprint.preamble
        tokens.update(cached=cached, cache_write=held - cached)
        cached, turns = held, turns + 1
    return tokens


def _opening(task: Task, conditions: Conditions, steps: int) -> int:
    seen = Observation("", b"", 0, task.scenario.max_steps, False, workflow=task.scenario.workflow)
    guide = {"goal": 0, "guide": _GUIDE, "steps": _GUIDE + steps * _STEP_OF_GUIDE}[conditions.prompt]
    return len(prompts.system(seen, conditions)) // _CHARACTERS + _GOAL + guide


def for_model(settings: Settings, episodes: Iterable[tuple[Task, int]]) -> Estimate:
    """`episodes` gives each task, with how many of its episodes are still to do."""
    provider = settings.agent.partition("/")[0]
    adapter, options = models.installed(provider), models.options_of(provider, settings.options)
    estimate = Estimate()
    for task, count in episodes:
        conditions = settings.conditions.for_task(task)
        footprint, by_api = adapter.footprint(options, conditions, settings.screen), conditions.observe == "fhir"
        view = footprint.picture * conditions.has_pictures + _TREE * conditions.has_tree + _FHIR_REPLY * by_api
        steps, budget = likely_steps(task, by_api), conditions.max_steps or task.scenario.max_steps
        opening = _opening(task, conditions, steps)
        ends = (estimate.low, steps, 0), (estimate.high, steps * _DETOUR, 1), (estimate.most, budget, 1)
        for total, taken, end in ends:
            # Long after its first cut an episode only repeats itself, so a huge budget is scaled and not walked.
            taken = min(taken, budget)
            tokens = episode_tokens(footprint, opening, view, _REPLIES[end], walked := min(taken, 2000))
            total.update({kind: n * count * taken // walked for kind, n in tokens.items()})
    return estimate


def for_judge(episodes: int) -> Estimate:
    low, high = (
        Counter(input=(len(INSTRUCTIONS) // _CHARACTERS + asked) * episodes, output=answer * episodes)
        for asked, answer in _JUDGED
    )
    return Estimate(low, high, high)


def _count(tokens: int) -> str:
    size, unit = next((each for each in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if tokens >= each[0]), (1, ""))
    return f"{float(f'{tokens / size:.2g}'):,.10g}{unit}"


def _dollars(prices: Mapping[str, float], tokens: Counter[str]) -> str:
    cost = float(f"{cost_of(prices, tokens) or 0:.2g}")
    return f"${cost:,.0f}" if cost >= 10 else f"${cost:.2f}"


def _range(estimate: Estimate, prices: Mapping[str, float]) -> str:
    low, high = estimate.low, estimate.high
    read = f"{_count(low.total() - low['output'])} to {_count(high.total() - high['output'])} input"
    tokens = f"{read} and {_count(low['output'])} to {_count(high['output'])} output tokens"
    return f"{_dollars(prices, low)} to {_dollars(prices, high)} ({tokens})" if prices else tokens


def model_lines(estimate: Estimate, prices: Mapping[str, float]) -> list[str]:
    if not prices:
        cost = "For dollars, add the model's prices, such as --price input=3,output=15,cached=0.3."
    else:
        cost = f"If every episode spends its whole step budget: {_dollars(prices, estimate.most)}."
        if "cached" not in prices and estimate.low["cached"]:
            share = estimate.low["cached"] / (estimate.low.total() - estimate.low["output"])
            cost += f" About {share:.0%} of the input is cached, which costs less if --price has cached=."
    return [
        f"Estimate: {_range(estimate, prices)}. {cost}",
        f"It assumes 1 to {_DETOUR} times the reference solution's steps, one request a step, "
        f"{_REPLIES[0]} to {_REPLIES[1]} tokens a reply, and a prompt cache that hits.",
    ]


def judge_line(estimate: Estimate, prices: Mapping[str, float], flag: str = "--judge-price") -> str:
    advice = "" if prices else f" For dollars, add {flag}."
    return f"Estimate for the judge, at one question an episode: {_range(estimate, prices)}.{advice}"
