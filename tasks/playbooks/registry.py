"""The table of every playbook, the workflows' included, and parsing a step as a scenario writes it."""

from typing import Any

from pydantic import ValidationError

from portalsim.fixtures.expressions import CaseError
from portalsim.world.errors import unknown_name_message
from portalsim.world.values import problems_of
from portalsim.world.workflows import modules_under, workflow_modules

from .. import playbooks
from .base import DEFINED, Step

modules_under(playbooks, *workflow_modules("portalsim.tasks").values())
PLAYBOOKS = dict(sorted(DEFINED.items()))
"""Each kind of step, by the verb that a scenario file gives it, such as `ehr.read`."""


def parse_step(written: Any) -> Step:
    """Parse a written step, such as `{"ehr.read": "visit"}`, or raise a `CaseError`."""
    if not isinstance(written, dict) or len(written) != 1:
        raise CaseError("a step is one playbook and its values, such as `ehr.read: visit`")
    ((verb, values),) = written.items()
    if verb not in PLAYBOOKS:
        raise CaseError(unknown_name_message("playbook", verb, PLAYBOOKS))
    keys = [info.alias or name for name, info in PLAYBOOKS[verb].model_fields.items()]
    values = values if isinstance(values, dict) else {keys[0]: values}
    for key in values.keys() - set(keys):
        raise CaseError(unknown_name_message("key", key, keys), verb, key)
    try:
        return PLAYBOOKS[verb].model_validate(values)
    except ValidationError as error:
        key, why = next(iter(problems_of(error).items()))
        raise CaseError(f"{key}: {why}", verb, key) from None
