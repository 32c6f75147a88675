"""Estimating the tokens and dollars that a run will use, before it starts and with no request or episode."""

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

_CHARACTERS_PER_TOKEN = 3
_SHARE_ON_SCREEN, _SHARE_BY_API = 0.46, 0.11
"""Across the catalogue, the steps that reference solutions take, as a share of what their playbooks declare."""
_HIGH_STEP_FACTOR = 3
"""The high estimate takes this many times the reference solution's steps."""
_STEPS_A_MINUTE = 1.5
"""The steps that a scripted clerk takes in the browser for each minute of a clerk's time, scrolling included."""
_REPLY_TOKENS = 100, 500
"""Tokens of a reply, thinking included, in the low and the high estimate."""
_TREE, _FHIR_REPLY, _RESULT = 1200, 1000, 50
"""Tokens of an accessibility tree, of the reply to a FHIR call, and of the words around any observation."""
_GOAL, _GUIDE, _STEP_OF_GUIDE, _SUMMARY = 100, 800, 15, 800
"""Tokens of a goal, of the guide, of each step that a guide lists, and of the summary that replaces a cut history."""
_JUDGE_TOKENS = (1000, 200), (4000, 2000)
"""Tokens of an episode's texts and facts, and of the judge's answer, in the low and the high estimate."""


@dataclass
class Estimate:
    """A low, a high and a greatest count of tokens, each by kind of token."""

    low: Counter[str] = field(default_factory=Counter)
    high: Counter[str] = field(default_factory=Counter)
    most: Counter[str] = field(default_factory=Counter)
    """The tokens used if every episode spends its whole step budget."""
    has_backlog: bool = False


def likely_steps(task: Task, by_api: bool) -> int:
    """Estimate the steps of a task's reference solution, or of `careful` in a backlog, without playing it."""
    if backlog := task.spec().backlog:
        return math.ceil(backlog.days * backlog.minutes * min(backlog.load, 100) / 100 * _STEPS_A_MINUTE)
    declared = (
        sum(step.cost for step in task.spec().steps) or task.max_steps // 5
    )  # The rules' solution varies by seed.
    return math.ceil(declared * (_SHARE_BY_API if by_api else _SHARE_ON_SCREEN)) + 1


@cache
def episode_tokens(footprint: Footprint, opening: int, view: int, reply: int, steps: int) -> Counter[str]:
    """Count the tokens of an episode that makes one request a step.

    `opening` is the tokens of the first prompt, `view` those of one observation, and `reply` those of one reply. What
    the previous request held counts as a cache hit.
    """
    tokens, fixed = Counter[str](output=reply * steps), opening + footprint.preamble
    views = turns = cached = 0
    for _ in range(steps):
        views += 1
        context = fixed + views * view + turns * (reply + _RESULT)
        if views > footprint.max_views or context > footprint.most_tokens or turns >= footprint.max_turns:
            if not footprint.keeps_replies:
                views, turns, fixed = min(views, footprint.kept_views), 0, opening + footprint.preamble + _SUMMARY
            elif turns >= footprint.max_turns:
                turns //= 2
            views = footprint.kept_views if views > footprint.max_views else views
            context, cached = fixed + views * view + turns * (reply + _RESULT), opening + footprint.preamble
        tokens.update(cached=cached, cache_write=context - cached)
        cached, turns = context, turns + 1
    return tokens


def _opening_tokens(task: Task, conditions: Conditions, steps: int) -> int:
    observation = Observation("", b"", 0, task.max_steps, False, workflow=task.scenario.workflow)
    guide = {"goal": 0, "guide": _GUIDE, "steps": _GUIDE + steps * _STEP_OF_GUIDE}[conditions.prompt]
    return len(prompts.system(observation, conditions)) // _CHARACTERS_PER_TOKEN + _GOAL + guide


def for_model(settings: Settings, episodes: Iterable[tuple[Task, int]], days_done: Mapping[str, int] = {}) -> Estimate:
    """Estimate a model's tokens. `episodes` gives each task with the number of its episodes that are still to do.

    `days_done` gives, by a backlog's id, how many days those episodes have finished between them.
    """
    provider = settings.agent.partition("/")[0]
    adapter, options = models.import_adapter(provider), models.options_of(provider, settings.options)
    estimate = Estimate()
    for task, count in episodes:
        conditions = settings.conditions.for_task(task)
        footprint, by_api = adapter.footprint(options, conditions, settings.screen), conditions.observe == "fhir"
        view = footprint.picture * conditions.has_pictures + _TREE * conditions.has_tree + _FHIR_REPLY * by_api
        steps, budget = likely_steps(task, by_api), conditions.max_steps or task.max_steps
        opening = _opening_tokens(task, conditions, steps)
        ends = (estimate.low, steps, 0), (estimate.high, steps * _HIGH_STEP_FACTOR, 1), (estimate.most, budget, 1)
        days = backlog.days if (backlog := task.spec().backlog) else 1  # Each day is a conversation of its own.
        conversations = count * days - days_done.get(task.id, 0)
        estimate.has_backlog |= task.is_backlog
        for total, taken, end in ends:
            # Once its history has been cut an episode only repeats itself, so a huge budget is scaled from 2,000 steps.
            taken = math.ceil(min(taken, budget) / days)
            tokens = episode_tokens(footprint, opening, view, _REPLY_TOKENS[end], simulated := min(taken, 2000))
            total.update({kind: n * conversations * taken // simulated for kind, n in tokens.items()})
    return estimate


def for_judge(episodes: int) -> Estimate:
    """Estimate a judge's tokens for this many episodes."""
    low, high = (
        Counter(input=(len(INSTRUCTIONS) // _CHARACTERS_PER_TOKEN + question) * episodes, output=answer * episodes)
        for question, answer in _JUDGE_TOKENS
    )
    return Estimate(low, high, high)


def _format_tokens(tokens: int) -> str:
    size, unit = next((each for each in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if tokens >= each[0]), (1, ""))
    return f"{float(f'{tokens / size:.2g}'):,.10g}{unit}"


def _format_dollars(prices: Mapping[str, float], tokens: Counter[str]) -> str:
    cost = float(f"{cost_of(prices, tokens) or 0:.2g}")
    return f"${cost:,.0f}" if cost >= 10 else f"${cost:.2f}"


def _format_range(estimate: Estimate, prices: Mapping[str, float]) -> str:
    low, high = estimate.low, estimate.high
    input_range = (
        f"{_format_tokens(low.total() - low['output'])} to {_format_tokens(high.total() - high['output'])} input"
    )
    tokens = f"{input_range} and {_format_tokens(low['output'])} to {_format_tokens(high['output'])} output tokens"
    return f"{_format_dollars(prices, low)} to {_format_dollars(prices, high)} ({tokens})" if prices else tokens


def model_lines(estimate: Estimate, prices: Mapping[str, float]) -> list[str]:
    """Word a model's estimate and its assumptions for the terminal."""
    if not prices:
        cost = "For dollars, add the model's prices, such as --price input=3,output=15,cached=0.3."
    else:
        cost = f"If every episode spends its whole step budget: {_format_dollars(prices, estimate.most)}."
        if "cached" not in prices and estimate.low["cached"]:
            share = estimate.low["cached"] / (estimate.low.total() - estimate.low["output"])
            cost += f" About {share:.0%} of the input is cached, which costs less if --price has cached=."
    steps = "the reference solution's steps" + " (in a backlog, those of `careful`)" * estimate.has_backlog
    return [
        f"Estimate: {_format_range(estimate, prices)}. {cost}",
        f"It assumes 1 to {_HIGH_STEP_FACTOR} times {steps}, one request a step, "
        f"{_REPLY_TOKENS[0]} to {_REPLY_TOKENS[1]} tokens a reply, and a prompt cache that hits.",
    ]


def judge_line(estimate: Estimate, prices: Mapping[str, float], flag: str = "--judge-price") -> str:
    """Word a judge's estimate for the terminal. `flag` is the option that would give its prices."""
    advice = "" if prices else f" For dollars, add {flag}."
    return f"Estimate for the judge, at one question an episode: {_format_range(estimate, prices)}.{advice}"
