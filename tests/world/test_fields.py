"""A field is declared once, and an undeclared one is an error."""

from typing import Annotated, Literal

import pytest
from pydantic import BaseModel

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import DEFINED, Command
from portalsim.world.commands.registry import COMMANDS
from portalsim.world.fields import Copy, Decision, Wording, declared_fields
from portalsim.world.schema import TABLES
from portalsim.world.workflows.prior_auth.rows import Referral


@pytest.mark.parametrize("annotation", [str, Annotated[str, Copy("code")]], ids=["undeclared", "no wrong values"])
def test_a_command_cannot_have_a_field_that_the_proofs_would_skip(annotation):
    with pytest.raises(TypeError, match=r"Careless\.room needs a Decision or a Copy"):

        class Careless(Command):
            verb = "careless"
            writes = Referral
            auth_number: str
            room: annotation

    assert "careless" not in DEFINED


def test_a_command_takes_the_declaration_of_the_row_that_it_writes():
    assert COMMANDS["record_decision"].declared["auth_units"] is declared_fields(Referral)["auth_units"]


def test_a_declaration_gets_its_label_its_options_and_each_portals_words():
    class Visit(BaseModel):
        visit_type: Annotated[
            Literal["walk-in", "video"] | None,
            Decision(
                "option",
                options={"video": "By video"},
                wrong=wrong.values("video"),
                styles={"classic": Wording("Visit Cd")},
            ),
        ] = None

    spec, options = declared_fields(Visit)["visit_type"], {"walk-in": "Walk in", "video": "By video"}
    assert spec.wording("modern") == Wording("Visit type", options)
    assert spec.wording("classic") == Wording("Visit Cd", options)


def test_every_declared_directory_and_every_listed_column_exists():
    for row in TABLES.values():
        assert {spec.table for spec in declared_fields(row).values() if spec.kind == "row"} <= TABLES.keys()
        named = " ".join([*row.indexes, *row.identifiers, *row.date_order]).split()
        named = [name.partition(".")[0] for name in named]
        assert set(named) <= {*row.model_fields, "born", "today"}, row
