"""`portalsim tasks list`, its cache on disk, and parsing no more scenarios than are asked for."""

import json
import shutil
from types import SimpleNamespace

import pytest

from portalsim import PortalsimError
from portalsim.tasks import catalog, listing

from support import ROOT


@pytest.fixture(scope="module")
def filled_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PORTALSIM_CACHE", str(folder))
        listing.list_tasks(["smoke"])
    return folder


@pytest.fixture
def cache(filled_cache, tmp_path, monkeypatch):
    """A cache of the test's own, which holds the listing."""
    monkeypatch.setenv("PORTALSIM_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(filled_cache, tmp_path / "cache")


@pytest.fixture
def sources(tmp_path, monkeypatch):
    """A small tree that is hashed in place of the real sources."""
    for room in ("agent_driver", "fixtures", "portals", "rules", "tasks", "verifiers", "world"):
        (tmp_path / f"portalsim.{room}/inner").mkdir(parents=True)
        (tmp_path / f"portalsim.{room}/inner/file.yaml").write_text("a: 1", "utf-8")
    monkeypatch.setattr(listing, "find_spec", lambda name: SimpleNamespace(origin=tmp_path / name / "__init__.py"))
    return sorted(tmp_path.glob("portalsim.*/inner/file.yaml"))


def test_tasks_list(inline_cli, cache):
    rows = json.loads(inline_cli("tasks", "list", "--json").stdout)
    expected = {
        "id": "lumbar-mri/criteria-met",
        "scenario": "lumbar-mri",
        "variant": "criteria-met",
        "workflow": "prior-auth",
        "difficulty": "medium",
        "checks": 2,
    }
    assert any(expected.items() <= row.items() for row in rows)
    assert [row["variant"] for row in rows if row["workflow"] == "backlog"] == [f"level-{n}" for n in range(1, 6)]
    assert len(inline_cli("tasks", "list").stdout.splitlines()) == len(rows) + 1


@pytest.mark.parametrize(
    ("patterns", "split"),
    [
        (["*"], None),
        (["all"], "test"),
        (["core", "clinical"], "train"),
        (["dme-cgm-order/unsigned", " Lumbar-MRI ", "smoke"], None),
        (["appeal-e6a2f1", "lumbar-mri/*", "den-d*"], None),
    ],
)
def test_the_cache_gives_what_the_catalogue_does(cache, monkeypatch, patterns, split):
    expected = listing._rows_from_catalog(patterns, split)
    monkeypatch.delattr(catalog, "select")
    assert listing.list_tasks(patterns, split) == expected


@pytest.mark.parametrize(
    ("patterns", "split", "cause"),
    [(["smoke", "lumbar-mir"], None, "did you mean 'lumbar-mri'"), (["lumbar-mri"], "test", "in the test split")],
)
def test_a_pattern_that_selects_nothing_is_an_error(cache, patterns, split, cause):
    with pytest.raises(PortalsimError, match=cause):
        listing.list_tasks(patterns, split)


def test_a_users_file_is_read_each_time(cache, tmp_path):
    file = shutil.copy(ROOT / "tasks/starters/dme.yaml", tmp_path / "mine.yaml")
    before = listing.list_tasks([str(file)])[0]
    file.write_text(file.read_text("utf-8").replace(before["title"], "Another title"), "utf-8")
    assert listing.list_tasks([str(file)])[0] == before | {"title": "Another title"}


def test_editing_or_renaming_any_source_changes_the_key(sources):
    keys = [listing._source_digest()]
    for file in sources:
        file.write_text("a: 2", "utf-8")
        keys.append(listing._source_digest())
        file.rename(file.with_name("renamed.yaml"))
        keys.append(listing._source_digest())
    assert len(set(keys)) == 15


def test_rows_are_not_stored_if_a_source_was_edited_meanwhile(sources, tmp_path, monkeypatch):
    monkeypatch.setenv("PORTALSIM_CACHE", str(tmp_path / "cache"))
    select = catalog.select
    monkeypatch.setattr(catalog, "select", lambda *given: sources[0].write_text("a: 2", "utf-8") and select(*given))
    assert listing.list_tasks(["smoke"])
    assert not (tmp_path / "cache").exists()


def test_a_damaged_or_unwritable_cache_changes_no_row(cache, monkeypatch):
    expected, [entry] = listing.list_tasks(["smoke"]), cache.iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:-100])
    assert listing.list_tasks(["smoke"]) == expected
    assert entry.read_bytes() == whole
    monkeypatch.setenv("PORTALSIM_CACHE", str(entry / "below-a-file"))
    assert listing.list_tasks(["smoke"]) == expected


def test_only_the_scenarios_that_are_named_are_parsed(monkeypatch):
    parsed, parse = set(), catalog._built_in_scenario
    alias = catalog.alias(parse("dme-cpap"))
    monkeypatch.setattr(catalog, "_built_in_scenario", lambda id: parsed.add(id) or parse(id))
    monkeypatch.delattr(catalog, "scenarios")
    assert catalog.pick("patient-age", 0).split == "test"
    assert catalog.select(["smoke", "therapy-decision/approved-in-full", alias])[-1].scenario.id == "dme-cpap"
    assert parsed == {"patient-age", "lumbar-mri", "den-timely-filing", "dme-cgm-order", "therapy-decision", "dme-cpap"}
