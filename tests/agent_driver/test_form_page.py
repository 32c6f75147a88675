"""A page that is worked with no browser, and its soup."""

from portalsim.agent_driver.executors.form_page import FormPage, find, text_of

SOURCE = """<form><label for=note>Note</label><textarea id=note name=note>
old</textarea><input type=radio name=kind value=a checked><input type=radio name=kind value=b>
<button name=do value=void data-ask="Void &lt;it&gt;?">Void</button> after<script>hidden()</script></form>"""


def test_what_is_entered_is_sent_and_shows_in_the_soup():
    page = FormPage("/", SOURCE)
    assert list(page.form_values(page.soup.form)) == [("note", "old"), ("kind", "a")]
    note, _, second = page.reachable("self::textarea or self::input")
    page.enter(note, "new\0")
    page.tick(second)
    assert list(page.form_values(find(page.root, "//form"))) == [("note", "new\0"), ("kind", "b")]
    assert (page.soup.textarea["value"], page.soup.select_one("[checked]")["value"]) == ("new\0", "b")
    assert page.name_of(page.element_of(page.soup.textarea)) == "Note"


def test_only_a_confirmation_can_be_reached_until_it_is_closed():
    page = FormPage("/", SOURCE)
    page.open_confirmation(*page.reachable("self::button"))
    assert [page.name_of(each) for each in page.reachable("self::button")] == ["Yes, void", "No, go back"]
    assert page.soup.select_one("form dialog p").get_text() == "Void <it>?"
    page.close_dialog(find(page.root, "//dialog"))
    assert page.soup.dialog is None
    assert text_of(page.root) == "Note old Void after"


def test_an_empty_response_is_a_page_with_nothing_on_it():
    assert text_of(FormPage("/", "").root) == ""
