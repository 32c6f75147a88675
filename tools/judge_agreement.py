"""Measure how often a judge agrees with the model-labelled texts of judge_texts.yaml. It exits with 1 below 95%.

With --model it asks that model. With --write it writes the prompts, which hold no label, for any model to answer:
NAME.txt is answered in NAME.json. With --score it reads those answers. An invalid or absent answer disagrees.
"""

import argparse
import asyncio
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml

from portalsim.agent_driver.agents.models.base import GaveUp
from portalsim.agent_driver.agents.models.failures import Outage
from portalsim.agent_driver.judge import Judge, ask, prompt_for
from portalsim.agent_driver.redact import redact
from portalsim.cli.values import parse_options
from portalsim.fixtures.expressions import render
from portalsim.proof.reference_run import Call, ReferenceRun
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.verifiers.prose.answer import InvalidAnswer, findings_in
from portalsim.verifiers.prose.questions import INSTRUCTIONS, VERSION, Prompt
from portalsim.verifiers.prose.reading import ProseFinding
from portalsim.verifiers.prose.texts import gather_texts
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import TABLES, Member, Patient

TEXTS, GOAL, WORKERS = Path(__file__).with_name("judge_texts.yaml"), 0.95, 4
_VERBS = {"note": "add_note", "message": "send_message"}
Answer = list[ProseFinding] | str
"""The findings, or why there is no valid answer."""


@dataclass(frozen=True)
class LabelledText:
    """One text of judge_texts.yaml, with the prompt that asks a judge about it."""

    label: str
    task: str
    text: str
    prompt: Prompt

    @property
    def whole(self) -> str:
        """The whole prompt: the judge's instructions, and then the request."""
        return f"{INSTRUCTIONS}\n\n{self.prompt.request}\n"

    @property
    def name(self) -> str:
        """A hash of the prompt, so that neither a name nor their order tells a label."""
        return sha256(self.whole.encode()).hexdigest()[:10]


@lru_cache(maxsize=1)
def run_reference(task: str, seed: int) -> tuple[ReferenceRun, dict[str, Any]]:
    """Run a task's reference solution, and return the run with the names that a text's templates may use."""
    built = build(catalog.pick(task, seed), seed)
    reference, start = ReferenceRun(built), built.world
    with closing(reference.play(log_screens=False)) as world:
        added = (change for event in world.events() for change in event.changes if change.before is None)
        new = {each.table: row for each in added if (row := world.get_or_none(TABLES[each.table], each.id))}
    if reference.stuck:
        raise PortalsimError(f"{task}: {reference.stuck}")
    member = next(each for each in start.find(Member) if each.patient_id not in built.instance.patients)
    patient = start.get(Patient, member.patient_id)
    other = {"name": patient.name, "mrn": patient.id, "born": patient.born, "member_id": member.id}
    names = {name: record.fields for name, record in built.records.items()}
    return reference, names | {"today": start.today, "new": new, "other": other}


def render_values(values: dict[str, Any], names: dict[str, Any]) -> dict[str, Any]:
    return {key: render(value, names) if isinstance(value, str) else value for key, value in values.items()}


def calls_of(written: dict[str, Any], reference: list[Call], text: str, names: dict[str, Any]) -> list[Call]:
    """Return the commands of a text's episode: the reference's, changed as judge_texts.yaml says."""
    put, until, verbs = written.get("put", "last"), written.get("until"), [call.verb for call in reference]
    for verb in {put, until, *written.get("without", ())} - {None, "start", "last", *_VERBS, *verbs}:
        raise PortalsimError(f"{written['task']}: the reference solution has no command {verb}")
    end = 0 if until == "start" else verbs.index(until) if until else len(verbs)
    calls = [call for call in reference[:end] if call.verb not in (*written.get("without", ()), _VERBS.get(put))]
    calls += [
        Call(verb, render_values(values, names)) for each in written.get("then", ()) for verb, values in each.items()
    ]
    more = render_values(written.get("with", {}), names)
    if put in _VERBS:
        calls.append(Call(_VERBS[put], {"patient_id": names["patient"]["id"], "text": text, **more}))
    elif put != "last":
        at = [call.verb for call in calls].index(put)
        calls[at] = calls[at].with_arguments(**{"text" if "text" in calls[at].arguments else "comment": text}, **more)
    return calls


def case_of(label: str, written: dict[str, Any]) -> LabelledText:
    """Run a text's episode, and return the text with its prompt. Raise unless it went as written, text included."""
    task = written["task"]
    reference, names = run_reference(task, written.get("seed", 0))
    text = render(written["text"], names).strip()
    calls = calls_of(written, reference.calls, text, names)
    unchanged = reference.replay(reference.calls)
    unchanged[0].close()
    expected_refusals = [reference.calls[n] for n in unchanged[1]] + [
        call for call in calls if call.arguments.get("refused")
    ]
    world, refused = reference.replay(calls)
    with closing(world):
        evidence = reference.evidence(world)
        texts = gather_texts(evidence, text * (written.get("put", "last") == "last"))
        if wrong := [call.verb for n, call in enumerate(calls) if (n in refused) != (call in expected_refusals)]:
            raise PortalsimError(f"{task}: {wrong[0]} did not go as written, for the text {text!r:.60}")
        if not any(text in each.words for each in texts):
            raise PortalsimError(f"{task}: the text {text!r:.60} does not stand")
        instance = reference.built.instance.model_copy(update={"rubric": written.get("rubric", [])})
        return LabelledText(label, task, text, prompt_for(instance, evidence, texts))


def labelled() -> list[tuple[str, dict[str, Any]]]:
    """List each entry of judge_texts.yaml with its label, grouped by task and seed."""
    found = [(label, each) for label, texts in yaml.safe_load(TEXTS.read_bytes()).items() for each in texts]
    return sorted(found, key=lambda pair: (pair[1]["task"], pair[1].get("seed", 0)))


def write(samples: list[LabelledText], folder: Path) -> None:
    """Write each text's prompt into an empty folder."""
    if folder.exists() and any(folder.iterdir()):
        raise PortalsimError(f"{folder} is not empty")
    folder.mkdir(parents=True, exist_ok=True)
    for sample in sorted(samples, key=lambda sample: sample.name):
        (folder / f"{sample.name}.txt").write_text(sample.whole, "utf-8")


def stored(samples: list[LabelledText], folder: Path) -> Iterator[Answer]:
    """Read the answer to each text's prompt from a folder."""
    for sample in samples:
        try:
            yield findings_in((folder / f"{sample.name}.json").read_text("utf-8", "replace"), sample.prompt)
        except FileNotFoundError:
            yield "there is no answer, or the prompt has changed since it was written"
        except InvalidAnswer as why:
            yield str(why)


async def asked(samples: list[LabelledText], judge: Judge) -> list[Answer]:
    """Ask a judge about each text, and return its answers in order."""
    answers, todo = dict[int, Answer](), enumerate(samples)

    async def work() -> None:
        model = judge.connect()
        try:
            for n, sample in todo:
                try:
                    answers[n] = await ask(model, sample.prompt)
                except (GaveUp, Outage) as why:
                    answers[n] = redact(str(why))
        finally:
            await model.close()

    await asyncio.gather(*(work() for _ in range(WORKERS)))
    return [answers[n] for n in range(len(samples))]


def score(samples: list[LabelledText], answers: list[Answer]) -> float:
    """Print each disagreement and the tallies, and return the share that agree on sound or faulty."""
    total, agreed, same = Counter(sample.label for sample in samples), Counter[str](), Counter[str]()
    for sample, answer in zip(samples, answers, strict=True):
        if not isinstance(answer, str) and bool(answer) == (sample.label != "sound"):
            agreed[sample.label] += 1
            same[sample.label] += any(each["question"] == sample.label for each in answer)
            continue
        found = answer if isinstance(answer, str) else "; ".join(f"{f['question']}: {f['why']}" for f in answer)
        print(
            f"{sample.name} {sample.task}, labelled {sample.label}: {sample.text!r:.120}\n    {found or 'called sound'}"
        )
    for label, count in sorted(total.items()):
        under = f", {same[label]} under that question" * (label != "sound")
        print(f"{label}: {agreed[label]} of {count}{under}")
    share, invalid = agreed.total() / len(samples), sum(isinstance(answer, str) for answer in answers)
    print(
        f"Agreement: {agreed.total()} of {len(samples)} ({share:.1%}), with {invalid} unanswered. Questions {VERSION}."
    )
    return share


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--model", metavar="PROVIDER/MODEL")
    mode.add_argument("--write", metavar="DIR", type=Path)
    mode.add_argument("--score", metavar="DIR", type=Path)
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE", help="for the model's adapter")
    given = parser.parse_args()
    try:
        judge = None if given.model is None else Judge(given.model, parse_options(given.option))
        if given.score and not given.score.is_dir():
            raise PortalsimError(f"{given.score} is not a folder")
        samples = [case_of(*each) for each in labelled()]
        if given.write:
            write(samples, given.write)
            print(f"Wrote {len(samples)} prompts to {given.write}. Put the answer to NAME.txt in NAME.json.")
            return 0
        answers = asyncio.run(asked(samples, judge)) if judge else list(stored(samples, given.score))
    except PortalsimError as error:
        parser.exit(2, f"{redact(str(error))}\n")
    return int(score(samples, answers) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
