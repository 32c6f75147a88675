"""The background, which is the clinic that every task starts from."""

from portalsim.fixtures import background
from portalsim.world.schema import Facility, Patient, Provider
from portalsim.world.workflows.prior_auth.rows import Referral

TASK = "lumbar-mri/criteria-met"


def test_the_background_is_the_same_each_time_it_is_built():
    assert background.build(12) == background.build(12)


def test_the_background_is_a_full_synthetic_clinic(office):
    world = office(TASK).world
    patients = world.find(Patient)
    assert len(patients) >= 200
    assert len({patient.name for patient in patients}) < len(patients)
    assert all(" 555-01" in patient.phone and patient.email.endswith(".example") for patient in patients)
    assert all(each.npi.startswith("9") for each in world.find(Provider) + world.find(Facility))
    assert {referral.status for referral in world.find(Referral)} >= {"new", "pending", "on-hold", "authorized"}
    assert world.sql("PRAGMA foreign_key_check") == []
