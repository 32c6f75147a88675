"""Measure whether a generated case's lists give away what lies inside its documents.

A classifier sees all that the office's lists show: counts, titles, dates, order, ids and page counts. It is also told
which complication to predict, and must say which of its two forms the case has. Each form is made as likely as the
other, so that a small leak is not lost beside a large majority. It needs scikit-learn: `pip install '.[tools]'`.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import date
from itertools import count, islice

from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

from portalsim.fixtures.background import background
from portalsim.fixtures.generated.complications import complications
from portalsim.proof.lists import Entry, entries
from portalsim.runs.runner import WORKERS
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.tasks.suites import FIRST_TEST_SEED
from portalsim.world.draws import Draws

MARGIN = 3
"""The most points by which a classifier may beat the majority rate."""
Question = tuple[str, int, str, bool]
"""A task, a seed, a complication that lies inside its documents, and the form that this is to take."""
Features = dict[str, float]


def questions(first_seeds: tuple[int, ...]) -> Iterator[Question]:
    """Yield the cases of levels 2 to 5, from these seeds on, that have a complication inside their documents."""
    tasks = catalog.select(["generated-*/level-[2-5]"])
    for seed in (first + number for number in count() for first in first_seeds):
        for task in tasks:
            inside = [
                name for name in task.scenario.case_on(task.variant, seed).complications if complications()[name].inside
            ]
            if inside:
                draws = Draws("giveaways", task.id, seed)
                yield task.id, seed, draws.pick("which", inside), draws.chance("adverse", 50)


def features(listed: list[Entry], today: date) -> Features:
    """Turn what the lists show into numbers."""
    found = Counter[str](f"count {entry.table}" for entry in listed)
    documents = [entry for entry in listed if entry.table == "documents"]
    for place, entry in enumerate(sorted(documents, key=lambda each: (each.shown["date"], each.id), reverse=True)):
        kind = entry.shown["kind"]
        found[f"place of {kind}"], found[f"id of {kind}"] = place, int(re.sub(r"\D", "", entry.id)) / 10**8
        found[f"title length of {kind}"] = len(entry.shown["title"])
        found.update(
            {
                f"kind at {place}={kind}": place < 4,
                f"pages of {kind}": entry.shown["pages"],
                "pages": entry.shown["pages"],
            }
        )
    for entry in listed:
        for column, value in entry.shown.items():
            key = f"{entry.table} {entry.shown.get('kind', '')} {column}"
            if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
                found[key] = (today - date.fromisoformat(value[:10])).days
            elif isinstance(value, int | float):
                found[key] = value
            elif entry.table != "patients":
                found[f"{key}={value}"] += 1
    return dict(found)


def look_at(question: Question) -> tuple[Features, Features]:
    """Build a case. Return its features, and those that it would have with a leak planted in it."""
    id, seed, name, adverse = question
    task = catalog.pick(id, seed)
    if task.scenario.case_on(task.variant, seed).complications[name] != adverse:
        task = replace(task, scenario=replace(task.scenario, flipped=name))
    built = build(task, seed)
    with closing(built.world):
        listed, today = list(entries(built.world, built.records, built.instance.changes)), built.world.today
    # The leak: in a third of the adverse cases, the office note runs to one more page.
    leaks = adverse and Draws("plant", id, seed).chance("leaks", 33)
    planted = [
        each._replace(shown=each.shown | {"pages": each.shown["pages"] + 1})
        if leaks and each.shown.get("kind") == "office-note"
        else each
        for each in listed
    ]
    told = {f"complication={name}": 1.0, f"task={id}": 1.0}
    return features(listed, today) | told, features(planted, today) | told


def accuracies(cases: list[Features], forms: list[bool], trained_on: int) -> dict[str, float]:
    """Train each classifier on the first cases, and return the percentage of the rest that it gets right."""
    common = {key for key, n in Counter(key for each in cases[:trained_on] for key in each).items() if n >= 20}
    table = DictVectorizer(sparse=False).fit_transform(
        [{key: each[key] for key in each.keys() & common} for each in cases]
    )
    models = {
        "boosted trees": HistGradientBoostingClassifier(max_iter=60, random_state=0),
        "logistic regression": make_pipeline(MaxAbsScaler(), LogisticRegression(max_iter=500)),
    }
    fitted = {name: model.fit(table[:trained_on], forms[:trained_on]) for name, model in models.items()}
    return {name: 100 * model.score(table[trained_on:], forms[trained_on:]) for name, model in fitted.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=int, default=3000, help="Cases to train on, half from each split.")
    parser.add_argument("--test", type=int, default=2000, help="Further cases of the test split, to score on.")
    parser.add_argument("--workers", type=int, default=WORKERS)
    given = parser.parse_args()
    asked = [
        *islice(questions((0, FIRST_TEST_SEED)), given.train),
        *islice(questions((FIRST_TEST_SEED + 10**6,)), given.test),
    ]
    background()
    with ProcessPoolExecutor(given.workers) as pool:
        plain, planted = zip(*pool.map(look_at, asked, chunksize=20), strict=True)
    forms = [adverse for *_, adverse in asked]
    majority = 100 * max(Counter(forms[given.train :]).values()) / given.test
    kinds = len({name for _, _, name, _ in asked})
    print(f"The majority rate is {majority:.1f}% of {given.test} cases, of {kinds} complications.")
    best = []
    for title, cases in (("As generated", plain), ("With a planted leak", planted)):
        found = accuracies(list(cases), forms, given.train)
        print(f"{title}: {', '.join(f'{name} {score:.1f}%' for name, score in found.items())}")
        best.append(max(found.values()) - majority)
    return int(not best[0] <= MARGIN < best[1])


if __name__ == "__main__":
    sys.exit(main())
