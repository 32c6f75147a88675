"""The desktop of a case that defines its own clinic, when its episode follows another."""

import pytest

import portalsim

SCENARIO = """
format: 2
title: Our clinic
workflow: prior-auth
difficulty: easy
goal: Work referral {{ mri.id }}.
case:
  own: RECORD
  patient: {is: patient, payer: a}
  mri: {is: referral, service: "72148"}
variants:
  only:
    solution: [payer.verify: mri]
    checks: [{name: Nothing is sent, none: submission}]
"""


@pytest.mark.slow
@pytest.mark.parametrize("record", ["{is: office, today: 2026-11-09}", "{is: payer, name: Harborlight Mutual}"])
def test_the_clock_and_the_tabs_are_the_cases_own_after_an_earlier_episode(tmp_path, record):
    (tmp_path / "own.yaml").write_text(SCENARIO.replace("RECORD", record), "utf-8")
    shots = []
    with portalsim.Simulator() as sim:
        for _ in range(2):  # The first has a new screen, and leaves a spare one that shows the bare background.
            with sim.episode(tmp_path / "own.yaml") as episode:
                shots.append(episode.observe().screenshot)
    assert shots[0] == shots[1]
