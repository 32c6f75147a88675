"""The compiled templates that one process leaves on disk for the next."""

import pytest
from jinja2 import DictLoader, Environment

from portalsim.portals.kit.template_cache import TemplateCache


@pytest.fixture
def render(tmp_path, monkeypatch):
    """Renders a template in a new environment, and returns the text and whether it had to be compiled."""
    monkeypatch.setenv("PORTALSIM_CACHE", str(tmp_path))

    def run(source, package="ehr"):
        environment, compiled = Environment(loader=DictLoader({"a": source}), bytecode_cache=TemplateCache(package)), []
        compile = environment.compile
        environment.compile = lambda *arguments: compiled.append(1) or compile(*arguments)
        return environment.get_template("a").render(n=2), bool(compiled)

    return run


def test_a_template_is_compiled_once_for_each_source_and_portal(render):
    found = [render("{{ n }}"), render("{{ n }}"), render("{{ n + 1 }}"), render("{{ n }}", "fax")]
    assert found == [("2", True), ("2", False), ("3", True), ("2", True)]


def test_a_damaged_entry_is_compiled_again(render, tmp_path):
    render("{{ n }}")
    (entry,) = tmp_path.glob("templates/*")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert [render("{{ n }}"), render("{{ n }}")] == [("2", True), ("2", False)]
