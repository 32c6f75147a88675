"""How often a judge agrees with the model-labelled texts of judge_texts.yaml. It exits with 1 below 95%.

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

from portalsim.agent_driver.agents.models.base import GaveUp, Outage
from portalsim.agent_driver.judge import Judge, ask, prompt_for
from portalsim.agent_driver.redact import redact
from portalsim.cli.values import parse_options
from portalsim.fixtures.expressions import render
from portalsim.proof.reference_run import Call, ReferenceRun
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.verifiers.prose.answer import Invalid, findings_in
from portalsim.verifiers.prose.questions import INSTRUCTIONS, VERSION, Prompt
from portalsim.verifiers.prose.reading import ProseFinding
from portalsim.verifiers.prose.texts import gather
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import TABLES, Member, Patient

TEXTS, GOAL, WORKERS = Path(__file__).with_name("judge_texts.yaml"), 0.95, 4
_VERBS = {"note": "add_note", "message": "send_message"}
Answer = list[ProseFinding] | str
"""The findings, or why there is no valid answer."""


@dataclass(frozen=True)
class LabelledText:
    label: str
    task: str
    text: str
    prompt: Prompt

    @property
    def whole(self) -> str:
        return f"{INSTRUCTIONS}\n\n{self.prompt.request}\n"

    @property
    def name(self) -> str:
        """A hash of the prompt, so that neither a name nor their order tells a label."""
        return sha256(self.whole.encode()).hexdigest()[:10]


@lru_cache(maxsize=1)
def solved(task: str, seed: int) -> tuple[ReferenceRun, dict[str, Any]]:
    """Play the reference solution, and give the names that a template may use."""
    built = build(catalog.pick(task, seed), seed)
    reference, start = ReferenceRun(built), built.world
    with closing(reference.play()) as world:
        added = (change for event in world.events() for change in event.changes if change.before is None)
        new = {each.table: row for each in added if (row := world.maybe(TABLES[each.table], each.id))}
    if reference.stuck:
        raise PortalsimError(f"{task}: {reference.stuck}")
    member = next(each for each in start.find(Member) if each.patient_id not in built.instance.patients)
    patient = start.get(Patient, member.patient_id)
    other = {"name": patient.name, "mrn": patient.id, "born": patient.born, "member_id": member.id}
    names = {name: record.fields for name, record in built.records.items()}
    return reference, names | {"today": start.today, "new": new, "other": other}


def filled(values: dict[str, Any], names: dict[str, Any]) -> dict[str, Any]:
    return {key: render(value, names) if isinstance(value, str) else value for key, value in values.items()}


def calls_of(written: dict[str, Any], reference: list[Call], text: str, names: dict[str, Any]) -> list[Call]:
    put, until, verbs = written.get("put", "last"), written.get("until"), [call.verb for call in reference]
    for verb in {put, until, *written.get("without", ())} - {None, "start", "last", *_VERBS, *verbs}:
        raise PortalsimError(f"{written['task']}: the reference solution has no command {verb}")
    end = 0 if until == "start" else verbs.index(until) if until else len(verbs)
    calls = [call for call in reference[:end] if call.verb not in (*written.get("without", ()), _VERBS.get(put))]
    calls += [Call(verb, filled(values, names)) for each in written.get("then", ()) for verb, values in each.items()]
    more = filled(written.get("with", {}), names)
    if put in _VERBS:
        calls.append(Call(_VERBS[put], {"patient_id": names["patient"]["id"], "text": text, **more}))
    elif put != "last":
        at = [call.verb for call in calls].index(put)
        calls[at] = calls[at].but(**{"text" if "text" in calls[at].arguments else "comment": text}, **more)
    return calls


def case_of(label: str, written: dict[str, Any]) -> LabelledText:
    """Play a text's episode. It raises unless the episode went as written, with the text standing in it."""
    task = written["task"]
    reference, names = solved(task, written.get("seed", 0))
    text = render(written["text"], names).strip()
    calls = calls_of(written, reference.calls, text, names)
    own = reference.replay(reference.calls)
    own[0].close()
    meant = [reference.calls[n] for n in own[1]] + [call for call in calls if call.arguments.get("refused")]
    world, refused = reference.replay(calls)
    with closing(world):
        evidence = reference.evidence(world)
        texts = gather(evidence, text * (written.get("put", "last") == "last"))
        if wrong := [call.verb for n, call in enumerate(calls) if (n in refused) != (call in meant)]:
            raise PortalsimError(f"{task}: {wrong[0]} did not go as written, for the text {text!r:.60}")
        if not any(text in each.words for each in texts):
            raise PortalsimError(f"{task}: the text {text!r:.60} does not stand")
        instance = reference.built.instance.model_copy(update={"rubric": written.get("rubric", [])})
        return LabelledText(label, task, text, prompt_for(instance, evidence, texts))


def labelled() -> list[tuple[str, dict[str, Any]]]:
    found = [(label, each) for label, texts in yaml.safe_load(TEXTS.read_bytes()).items() for each in texts]
    return sorted(found, key=lambda pair: (pair[1]["task"], pair[1].get("seed", 0)))


def write(cases: list[LabelledText], folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise PortalsimError(f"{folder} is not empty")
    folder.mkdir(parents=True, exist_ok=True)
    for case in sorted(cases, key=lambda case: case.name):
        (folder / f"{case.name}.txt").write_text(case.whole, "utf-8")


def stored(cases: list[LabelledText], folder: Path) -> Iterator[Answer]:
    for case in cases:
        try:
            yield findings_in((folder / f"{case.name}.json").read_text("utf-8", "replace"), case.prompt)
        except FileNotFoundError:
            yield "there is no answer, or the prompt has changed since it was written"
        except Invalid as why:
            yield str(why)


async def asked(cases: list[LabelledText], judge: Judge) -> list[Answer]:
    answers, todo = dict[int, Answer](), enumerate(cases)

    async def work() -> None:
        model = judge.connect()
        try:
            for n, case in todo:
                try:
                    answers[n] = await ask(model, case.prompt)
                except (GaveUp, Outage) as why:
                    answers[n] = redact(str(why))
        finally:
            await model.close()

    await asyncio.gather(*(work() for _ in range(WORKERS)))
    return [answers[n] for n in range(len(cases))]


def score(cases: list[LabelledText], answers: list[Answer]) -> float:
    """Print each disagreement and the tallies, and give the share that agree on sound or faulty."""
    total, agreed, same = Counter(case.label for case in cases), Counter[str](), Counter[str]()
    for case, answer in zip(cases, answers, strict=True):
        if not isinstance(answer, str) and bool(answer) == (case.label != "sound"):
            agreed[case.label] += 1
            same[case.label] += any(each["question"] == case.label for each in answer)
            continue
        found = answer if isinstance(answer, str) else "; ".join(f"{f['question']}: {f['why']}" for f in answer)
        print(f"{case.name} {case.task}, labelled {case.label}: {case.text!r:.120}\n    {found or 'called sound'}")
    for label, count in sorted(total.items()):
        under = f", {same[label]} under that question" * (label != "sound")
        print(f"{label}: {agreed[label]} of {count}{under}")
    share, invalid = agreed.total() / len(cases), sum(isinstance(answer, str) for answer in answers)
    print(f"Agreement: {agreed.total()} of {len(cases)} ({share:.1%}), with {invalid} unanswered. Questions {VERSION}.")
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
        cases = [case_of(*each) for each in labelled()]
        if given.write:
            write(cases, given.write)
            print(f"Wrote {len(cases)} prompts to {given.write}. Put the answer to NAME.txt in NAME.json.")
            return 0
        answers = asyncio.run(asked(cases, judge)) if judge else list(stored(cases, given.score))
    except PortalsimError as error:
        parser.exit(2, f"{redact(str(error))}\n")
    return int(score(cases, answers) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
