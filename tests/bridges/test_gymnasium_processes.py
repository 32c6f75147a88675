"""The Gymnasium bridge across processes: registering in a new one, and vector environments."""

import json
import subprocess
import sys

import gymnasium
import pytest

from support import lines

SHORT_ID, ID = "portalsim:portalsim/Portal-v0", "portalsim.bridges.gymnasium:portalsim/Portal-v0"
TASK = "dme-cgm-order/unsigned"
DONE, WAIT = {"type": "done"}, {"type": "wait"}


def output_of(script):
    done = subprocess.run([sys.executable, "-P", "-W", "error", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_importing_portalsim_installs_no_import_hook_and_imports_no_gymnasium():
    script = "import sys; hooks = list(sys.meta_path); import portalsim\n"
    assert output_of(script + "print(sys.meta_path == hooks, 'gymnasium' in sys.modules)") == "True False"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("imports", "id"),
    [("gymnasium", SHORT_ID), ("gymnasium, portalsim", SHORT_ID), ("portalsim, gymnasium", ID)],
)
def test_the_short_id_works_if_gymnasium_is_imported_first_and_the_long_one_otherwise(imports, id):
    assert output_of(f"import {imports}; print(gymnasium.make({id!r}).spec.id)") == "portalsim/Portal-v0"


@pytest.mark.slow
def test_the_short_id_works_for_a_vector_in_spawned_processes():
    script = f"""
import gymnasium
options = {{"vector_kwargs": {{"context": "spawn"}}, "tasks": "patient-age", "observe": "fhir"}}
envs = gymnasium.make_vec({SHORT_ID!r}, 1, vectorization_mode="async", **options)
print(envs.reset(seed=0)[1]["step"])
envs.close()
"""
    assert output_of(script) == "[0]"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "more"), [("sync", {}), ("async", {"context": "fork"}), ("async", {"context": "spawn"})]
)
def test_a_vector_resets_each_of_its_own_and_keeps_its_text(mode, more, tmp_path):
    if more.get("context") == "fork" and sys.platform != "linux":
        pytest.skip("only Linux forks safely")
    envs = gymnasium.make_vec(ID, 2, vectorization_mode=mode, vector_kwargs=more, tasks=TASK, out=tmp_path)
    try:
        first, _ = envs.reset(seed=0)
        assert first in envs.observation_space
        assert first["screenshot"].shape == (2, 800, 1280, 3)
        assert all(goal.startswith("Work equipment order") for goal in first["goal"])
        seen, _, terminated, _, info = envs.step((json.dumps(DONE), {"type": "点击"}))
        assert terminated.tolist() == info["_result"].tolist() == [True, False]
        assert seen["error"][0] == ""
        assert "点击" in seen["error"][1]
        assert first["error"] == ("", "")
        seen, _, _, _, info = envs.step((WAIT, WAIT))
        assert info["step"].tolist() == [0, 2]
        assert seen["goal"][0] != first["goal"][0] != first["goal"][1] == seen["goal"][1]
    finally:
        envs.close()
    assert sorted(line["ended"] for line in lines(tmp_path / "results.jsonl")) == ["done", "finished"]
