"""A transaction remembers the rows that it read by id, and never returns one that is out of date."""

from contextlib import closing
from datetime import timedelta

from portalsim.fixtures.background import background
from portalsim.world.schema import DocumentKind, WorldClock
from portalsim.world.store import World


def test_a_row_is_read_anew_after_any_kind_of_write():
    with closing(World.load(background())) as world, world.transaction() as tx:
        assert tx.get_or_none(DocumentKind, "new") is None
        row = tx.add(tx.get(DocumentKind, "other").model_copy(update={"id": "new"}))
        assert tx.get(DocumentKind, "new") == row
        tx.change(row, name="Changed")
        assert tx.get(DocumentKind, "new").name == "Changed"
        world.sql("UPDATE document_kinds SET name = 'By SQL' WHERE id = 'new'")
        tx.add(row.model_copy(update={"id": "another"}))
        assert tx.get(DocumentKind, "new").name == "By SQL"
        tx.remove(row)
        assert tx.get_or_none(DocumentKind, "new") is None
        later = tx.get(WorldClock, "clock").now + timedelta(1)
        tx.advance_clock(later)
        assert tx.get(WorldClock, "clock").now == later
