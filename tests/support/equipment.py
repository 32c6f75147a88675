"""Faxing an equipment order, and reading the supplier's reply."""

from portalsim.world.schema import Document, FaxNumber, Page, ReceivedFax


def packet(desk, *more):
    """Check eligibility, and list the documents that every order needs, with `more`."""
    desk.verify("order")
    return [desk["order"]["order_id"], desk["patient"]["insurance_card"]["id"], *more]


def record(desk, fax):
    """Record the order as sent by this fax, and return the grade."""
    desk.run("record_sent", item_id=desk["order"]["id"], supplier_id=fax.recipient, reference=fax.id)
    return desk.grade()


def reply(desk):
    """Return the title and the last paragraph of the newest fax in the inbox."""
    fax = desk.world.select(ReceivedFax, "ORDER BY rowid DESC LIMIT 1")[0]
    recipe = desk.world.get(Page, desk.world.get(Document, fax.document_id).pages[0]).recipe
    return f"{recipe.title}: {recipe.blocks[-1].text}"


def number_of(desk, owner):
    return desk.world.find(FaxNumber, owner=owner, alternate=False)[0].id
