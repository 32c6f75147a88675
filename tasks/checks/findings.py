"""Reading a finding (a value that a note, notice or order cites) as a check or a solution step writes it."""

from collections.abc import Callable, Mapping
from typing import Any

from portalsim.fixtures.expressions import CaseError, value_at
from portalsim.world.errors import Refused, unknown_name_message
from portalsim.world.workflows.clinical.commands.note_fields import FindingInput

_KEYS = {"of": "code", "value": "value", "unit": "unit", "date": "date"}


def written_finding(raw: Any, names: Mapping[str, Any], resolve: Callable[[Any], Any]) -> FindingInput:
    """Read a finding: the name of a result or a procedure, or a mapping whose values `resolve` fills in."""
    if isinstance(raw, dict):
        for key in raw.keys() - _KEYS.keys():
            raise CaseError(unknown_name_message("key", key, _KEYS))
        values = {_KEYS[key]: resolve(each) for key, each in raw.items()}
    else:
        record = value_at(str(raw), names)
        if not isinstance(record, Mapping) or not {"code", "date"} <= record.keys():
            raise CaseError(f"{raw} is not a result or a procedure")
        values = {key: record[key] for key in _KEYS.values() if key in record}
    try:
        return FindingInput.parse(values)
    except Refused as refusal:
        raise CaseError(str(refusal).replace("code:", "of:")) from None
