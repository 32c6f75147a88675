"""A payer is a row that names a style of portal."""

import pytest

from portalsim.tasks.playbooks.intents import Tab
from portalsim.world.schema import Payer


@pytest.mark.parametrize(("style", "words"), [("modern", "User name"), ("classic", "Provider No.")])
def test_a_further_payer_has_a_portal_of_its_style_under_its_own_name(office, style, words):
    desk = office("lumbar-mri/criteria-met")
    with desk.world.transaction() as tx:
        tx.add(tx.get(Payer, "a").model_copy(update={"id": "d", "name": "Third Street Health", "style": style}))
    desk.sign_in("a")
    desk.do(Tab("payer-d"))
    assert "third street health" in desk.text.lower()
    assert words in desk.text


@pytest.mark.parametrize("task", ["lumbar-mri/criteria-met", "den-necessity/therapy-came-first"])
def test_a_solution_follows_its_payers_style_and_not_its_id(office, task):
    desk = office(task)
    with desk.world.transaction() as tx:
        for payer in tx.find(Payer):
            tx.change(payer, style="classic" if payer.style == "modern" else "modern")
    assert desk.solve().grade().status == "passed"


def test_the_address_of_a_payer_that_does_not_exist_leads_to_the_desktop(office):
    desk = office("lumbar-mri/criteria-met")
    desk.visit("payer-z/")
    assert "Ferrywire Fax" in desk.text
