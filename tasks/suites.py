"""The suites, which are named sets of whole scenarios, and the split between training and testing."""

from typing import Literal

from portalsim.world.errors import PortalsimError

Split = Literal["train", "test"]
SUITES = {
    "smoke": ("lumbar-mri", "den-timely-filing", "dme-cgm-order"),
    "core": (
        *("therapy-decision", "lumbar-mri", "brain-mri-namesakes", "shift-referrals"),
        *("den-timely-filing", "den-patient-share", "den-no-auth", "den-step-therapy"),
        *("dme-enteral-order", "dme-new-number", "dme-wheelchair-weight", "dme-bipap-returned"),
    ),
}
TEST_SCENARIOS = (
    *("hip-replacement", "echo-member-id", "shoulder-mri", "chest-ct-hmo", "facet-ablation", "sleeve-two-plans"),
    *("den-missing-referrer", "den-duplicate", "den-auth-units"),
    *("den-payer-order", "den-appeal-consent", "shift-denials"),
    *("dme-enteral-order", "dme-bed-visit", "dme-wound-scan"),
    *("pay-denied-line", "pay-recoupment", "pay-recoupment-amount"),
    *("patient-age", "replace-magnesium", "consult-anemia", "consult-heart-failure", "consult-gout"),
)
"""The scenarios of the test split. No scenario moves between the splits once it is released."""
FIRST_TEST_SEED = 1_000_000_000


def split_of(scenario: str) -> Split:
    """Return the split that a built-in scenario is in, given its id."""
    return "test" if scenario in TEST_SCENARIOS else "train"


def seeds_in(split: Split | None, seeds: list[int]) -> list[int]:
    """Map seeds into a split. The test split's seed 0 is `FIRST_TEST_SEED`, and a training seed must be below that."""
    if split == "train" and max(seeds) >= FIRST_TEST_SEED:
        raise PortalsimError(f"seeds from {FIRST_TEST_SEED} on belong to the test split")
    if split != "test":
        return seeds
    return list(dict.fromkeys(seed if seed >= FIRST_TEST_SEED else seed + FIRST_TEST_SEED for seed in seeds))
