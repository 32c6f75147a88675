"""The FHIR tools, through each adapter's SDK against a loopback server, through MCP and through Inspect."""

import json
import re

import pytest

from portalsim.agent_driver.agents.models import prompts
from portalsim.agent_driver.agents.models.fhir_tools import call_for
from portalsim.agent_driver.agents.models.vocabularies import fhir_action
from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.fhir.solution import solution_actions
from portalsim.tasks import catalog
from portalsim.world.schema.messages import NOTICE_ACTIONS

from support import chat_server, lines
from support.in_process import command_output
from support.mcp_client import as_client, text
from support.native_adapters import adapter, keys  # noqa: F401
from support.native_providers import MODELS
from support.provider import Provider, play

TASK = "replace-potassium/low"
each_adapter = pytest.mark.parametrize("name", [*MODELS, "compatible"])


@pytest.fixture(scope="module")
def turns(sim):
    """The calls with which a model would solve seed 0, turn by turn."""
    with sim.episode(TASK) as episode:
        patient, request = episode._attempt.instance.patients[0], re.search(r"request (\w+)", episode.goal)[1]
        seen = episode.step({"type": "fhir", "path": f"Observation?patient={patient}&code=2823-3&_sort=-date"})
        value = float(re.search(r'"value":([\d.]+)', seen.results[0].output)[1])
    order = {"status": "active", "intent": "order", "subject": {"reference": f"Patient/{patient}"}}
    dose = [{"doseQuantity": {"value": 40, "unit": "mEq"}}]
    dosage = {"route": {"text": "oral"}, "timing": {"repeat": {"count": 1}}, "doseAndRate": dose}
    drug = {"medicationCodeableConcept": {"coding": [{"code": "8591"}]}, "dosageInstruction": [dosage]}
    test = {"code": {"coding": [{"code": "2823-3"}]}, "occurrenceDateTime": "2026-09-16T08:00:00-04:00"}
    finding = {"resourceType": "Observation", "code": {"text": "K"}, "valueString": f"{value} mmol/L"}
    return [
        [
            ("read", {"path": f"Task/{request}"}),
            ("read", {"path": "Patient/0"}),
            ("search", {"type": "Observation", "query": f"patient={patient}&code=2823-3&_sort=-date"}),
            ("find_code", {"kind": "drugs", "text": "potassium chloride"}),
        ],
        [
            ("create", {"resource": {"resourceType": "MedicationRequest", **order, **drug}}),
            ("create", {"resource": {"resourceType": "ServiceRequest", **order, **test}}),
            ("write_note", {"patient": patient, "findings": [finding], "text": "It was replaced."}),
        ],
        [("answer_request", {"request": request, "value": value})],
    ]


def work(sim, name, replies, faults=(), memory=False, **options):
    """Play the task with scripted replies. Return the result, and each request as text."""
    conditions = Conditions(observe="fhir", memory=memory)
    with Provider(MODELS.get(name, chat_server.Calling)(replies), faults) as server:
        if name == "compatible":
            agent = chat_server.adapter(server, conditions, **options)
        else:
            agent = adapter(name, server.url, conditions, **options)
        result = play(sim, TASK, agent)
    return result, [json.dumps(request.body) for request in server.requests]


@each_adapter
def test_a_model_passes_by_parallel_calls_after_a_malformed_one(sim, turns, name):
    malformed = [("create", {"resource": "{"}), *turns[1]]
    result, sent = work(sim, name, [turns[0], malformed, *turns[1:], "Replaced."], faults={2: 429})
    assert (result.status, result.steps, result.message) == ("passed", 10, "Replaced.")
    assert result.tokens["output"] == 5 * (7 if name == "compatible" else 30)
    assert result.tokens["cached"] > 0
    assert "answer_request" in sent[0]
    assert "physician" in sent[0]
    assert not re.search("computer|image/png", sent[0])
    assert "404 Not Found" in sent[1]
    assert "8591" in sent[1]
    assert "8591" not in sent[0]
    assert "resource must be a JSON object" in sent[2]
    assert sent[2].count("Not executed") == 3


@each_adapter
def test_a_new_conversation_has_the_latest_replies_and_the_scratchpad(sim, turns, name):
    noting = ["<memory>Keep 4711</memory>"] * (name != "compatible")
    long, short = [*noting, ("search", {"type": "Patient", "query": "_count=50"})], [turns[0][3]]
    result, sent = work(sim, name, [long, long, short, [("finish", {})]], memory=True, history_tokens=8000)
    assert (result.ended, result.steps) == ("done", 4)
    assert max(map(len, sent)) < 40_000
    assert "no longer shown" in sent[2]
    assert sent[2].count("The reply to") == 1
    assert "Ask for less" in sent[2]
    assert "8591" in sent[3]
    assert not noting or "- Keep 4711" in sent[2]


def test_an_open_model_goes_on_after_an_empty_malformed_or_overlong_exchange(sim, turns):
    full = 400, {"error": {"message": "the maximum context length is exceeded"}}
    replies = ["", "<tool_call>{}</tool_call>", [("read", {"raw": "{bad"})], turns[0], full, *turns[1:], "Done."]
    result, sent = work(sim, "compatible", replies)
    assert result.status == "passed"
    assert "the reply was empty. Nothing was done." in sent[1]
    assert "no such tool" in sent[2]
    assert "not valid JSON" in sent[3]
    assert "The reply to" in sent[5]


def test_every_write_that_the_prompt_describes_is_accepted(sim):
    with sim.episode(TASK) as episode:

        def use(name, **given):
            status, _, reply = episode.step(fhir_action(name, given)).results[0].output.partition("\n")
            assert status.startswith("2"), reply
            return json.loads(reply)

        seen, patient = episode.observe(), episode._attempt.instance.patients[0]
        writing = prompts.system(seen, episode.conditions).partition("Findings, plan rows")[0]
        shapes = dict(re.findall(r"(\w+)(?:, for [^:]+)?: (\{\S+\})\.", writing))
        doctor = use("read", path=f"Task/{re.search(r'request ([A-Z0-9]+)', seen.goal)[1]}")["requester"]["reference"]
        for kind, codes, word, unit, day, ending in [
            ("MedicationRequest", "drugs", "amoxicillin", "mg", "", "stopped"),
            ("ServiceRequest", "orderables", "magnesium", "", "2026-09-17", "revoked"),
            ("Observation", "vitals", "weight", "kg", "", "entered-in-error"),
            ("Condition", "diagnoses", "hypokalemia", "", "", None),
            ("Procedure", "procedures", "colonoscopy", "", "2026-09-01", "entered-in-error"),
            ("Appointment", "social-history", "", "", "2027-03-02", "cancelled"),
            ("Communication", "labs", "", "", "", "entered-in-error"),
        ]:
            found = use("find_code", kind=codes, text=word)["expansion"]["contains"][0]
            code = json.dumps({"coding": [{key: found[key] for key in ("system", "code")}]})
            blanks = {"CODE": code, ":N": ":2", 'unit":"...': f'unit":"{unit}', 'Time":"...': 'Time":"2026-09-14'}
            blanks |= {"YYYY-MM-DD": day, "hh:mm": "09:00", "Patient/ID": f"Patient/{patient}"}
            shape = shapes.pop(kind).replace("Practitioner/ID", doctor)
            for blank, filling in blanks.items():
                shape = shape.replace(blank, filling)
            subject = {} if kind == "Appointment" else {"subject": {"reference": f"Patient/{patient}"}}
            made = use("create", resource={"resourceType": kind, **subject, **json.loads(shape)})
            if ending:
                assert use("update", resource={"resourceType": kind, "id": made["id"], "status": ending})
        assert not shapes


def test_a_consult_is_passed_with_the_findings_and_the_notice_that_the_prompt_describes(sim):
    with sim.episode("consult-gout/on-azathioprine") as episode:

        def use(name, **given):
            status, _, reply = episode.step(fhir_action(name, given)).results[0].output.partition("\n")
            assert status.startswith("2"), reply
            return json.loads(reply)

        def shape(after, **blanks):
            written = re.search(rf"{after}: (\{{\S+\}})\.", prompt)[1]
            return json.loads(re.sub("|".join(map(re.escape, blanks)), lambda blank: blanks[blank[0]], written))

        prompt, records = prompts.system(episode.observe(), episode.conditions), episode._attempt.built.records
        request, urate, egfr = (
            use("read", path=f"Task/{records['request'].id}"),
            records["urate"],
            records["egfr"].fields,
        )
        assert all(f'{code} for "{words}"' in prompt for code, words in NOTICE_ACTIONS.items())
        about = {"subject": request["for"], "status": "active", "intent": "order"}
        referral = {"resourceType": "ServiceRequest", "code": {"text": "Referral to rheumatology"}, **about}
        plan = [f"ServiceRequest/{use('create', resource=referral)['id']}"]
        dose = {"NAME": "Azathioprine", ":N": f":{records['letter'].fields['added']}", "...": "mg"}
        blanks = {"Practitioner/ID": request["requester"]["reference"], "Observation/ID": "#a", "ACTION": "contact"}
        notice = shape("with findings", **blanks) | {"contained": [shape("daily dose", **dose) | {"id": "a"}]}
        use("create", resource={"resourceType": "Communication", "subject": request["for"], **notice})
        typed = {"NAME": "eGFR", ":N": f":{egfr['value']}", "...": egfr["unit"], "YYYY-MM-DD": str(egfr["date"])}
        findings = [shape("value and date", ID=urate.id), shape("a score", **typed)]
        assert "meta" not in use("write_note", patient=request["for"]["reference"], findings=findings, plan=plan)
        assert episode.finish().status == "passed"


def test_the_references_note_is_a_call_of_write_note():
    [note] = [
        each for each in solution_actions(catalog.pick("consult-migraine", 0), 0) if each["path"] == "DocumentReference"
    ]
    name, given = call_for(note)
    assert name == "write_note"
    assert given["findings"][0]["resourceType"] == "Observation"
    assert given["plan"]


@pytest.mark.parametrize(
    ("name", "given", "why"),
    [
        ("answer_request", {"request": "1", "answer": 3}, "unknown argument"),
        ("answer_request", {"request": "1", "value": True}, "must be a JSON number"),
        ("answer_request", {"request": "1", "value": "NaN"}, "must be a JSON number"),
        ("write_note", {"text": "Seen."}, "patient is missing"),
        ("write_note", {"patient": 1, "plan": {}}, "plan must be a JSON array"),
        ("write_note", {"patient": 1, "findings": [4]}, "must be a JSON object"),
        ("update", {"resource": {"resourceType": "Task"}}, "needs its id"),
        ("find_code", {"kind": "drug", "text": "a"}, "did you mean 'drugs'"),
        ("delete", {}, "no such tool"),
    ],
)
def test_bad_arguments_are_named(name, given, why):
    assert why in fhir_action(name, given)["why"]


def test_each_call_can_be_worked_out_from_its_action(turns):
    for name, given in [*(call for turn in turns for call in turn), ("finish", {"message": "Done."})]:
        assert call_for(fhir_action(name, given)) == (name, given)
    assert call_for({"type": "fhir", "method": "PUT", "path": "Task/1", "body": {"resourceType": "Task"}}) is None


def test_an_answer_of_zero_is_an_answer():
    body = fhir_action("answer_request", {"request": "1", "value": 0, "absent": False, "mrn": ""})["body"]
    assert body["output"] == [{"type": {"text": "value"}, "valueDecimal": 0}]


@pytest.mark.slow
def test_a_run_gives_a_model_the_tools_and_counts_its_cost(turns, cli, tmp_path):
    with Provider(chat_server.Calling([*turns, "Replaced."])) as server:
        flags = ["--option", f"base_url={server.url}/v1", "--option", "convention=qwen", "--price", "input=1,output=10"]
        ran = cli("run", TASK, "--agent", "compatible/small", *flags, "--workers", 1, "--out", "run")
    [result] = lines(tmp_path / "run/results.jsonl")
    assert (result["status"], result["cost"]) == ("passed", pytest.approx(4 * 170 / 1e6)), ran.stdout
    command_output("export", tmp_path / "run", "--out", tmp_path / "out.jsonl")
    sample, sent = lines(tmp_path / "out.jsonl")[-1], server.requests[-1].body

    assert (sample["tools"], sample["messages"][:-1]) == (sent["tools"], sent["messages"])


@pytest.mark.slow
def test_an_mcp_client_passes_and_sees_no_check(turns, tmp_path):
    async def talk(client):
        offered = {tool.name for tool in (await client.list_tools()).tools}
        assert "write_note" in offered
        assert "use_computer" not in offered
        answers = [await client.call_tool("start_episode")]
        answers += [await client.call_tool(name, given) for turn in turns for name, given in turn]
        answers.append(await client.call_tool("finish_episode"))
        assert not any(answer.is_error or len(answer.content) > 1 for answer in answers)
        assert "every episode has been played" in text(await client.call_tool("start_episode"))
        return "\n".join(map(text, answers))

    transcript = as_client(talk, tmp_path, TASK)
    [result] = lines(tmp_path / "results.jsonl")
    assert (result["status"], result["conditions"]) == ("passed", {"observe": "fhir"})
    assert "201 Created" in transcript
    assert TASK not in transcript
    assert not any(check["name"] in transcript for check in result["checks"])


@pytest.mark.slow
def test_a_model_passes_in_inspect(turns, tmp_path):
    from support.inspect_eval import evaluate

    replies = iter([*(call for turn in turns for call in turn), "Replaced."])

    async def reply(messages, tools):
        return next(replies)

    _, [sample] = evaluate(reply, tmp_path, tasks=TASK)
    assert sample.scores["verdict"].value["passed"] == 1
    assert sample.scores["verdict"].metadata["steps"] == 9
