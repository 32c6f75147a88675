"""The command that a missing extra's message gives."""

import json
import shlex
import sys
from importlib.metadata import PathDistribution

import pytest

from portalsim.agent_driver import install

METADATA = """Name: portalsim
Requires-Dist: click>=8.2
Requires-Dist: google-genai>=3.12; extra == "google"
Requires-Dist: ray>=2.61; extra == "ray"
"""
GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}}


@pytest.fixture
def command(tmp_path, monkeypatch):
    """A function that returns the command's words, given an installer's record of where portalsim came from."""

    def words(origin, **more):
        (tmp_path / "METADATA").write_text(METADATA, "utf-8")
        if origin:
            (tmp_path / "direct_url.json").write_text(json.dumps(origin), "utf-8")
        monkeypatch.setattr(install, "distribution", lambda name: PathDistribution(tmp_path))
        return shlex.split(install.install_command("google", **more))

    monkeypatch.setattr(install, "find_spec", lambda name: True)
    return words


def test_a_checkout_or_a_wheel_is_named_by_its_path(command, tmp_path):
    (checkout := tmp_path / "Zoë's work").mkdir()
    (wheel := tmp_path / "portalsim-0.1.0-py3-none-any.whl").touch()
    pip = [sys.executable, "-m", "pip", "install"]
    assert command({"url": checkout.as_uri(), "dir_info": {}}) == [*pip, f"{checkout}[google]"]
    assert command({"url": checkout.as_uri(), "dir_info": {"editable": True}}) == [*pip, "-e", f"{checkout}[google]"]
    assert command({"url": wheel.as_uri(), "archive_info": {}}, here=False) == ["python", *pip[1:], f"{wheel}[google]"]


@pytest.mark.parametrize(
    ("origin", "target"),
    [
        ({"url": "https://host.example/p.git", **GIT}, "portalsim[google] @ git+https://host.example/p.git@abc123"),
        (
            {"url": "ssh://git@host.example/p.git", "subdirectory": "sim", **GIT},
            "portalsim[google] @ git+ssh://git@host.example/p.git@abc123#subdirectory=sim",
        ),
        ({"url": "https://host.example/p.whl", "archive_info": {}}, "portalsim[google] @ https://host.example/p.whl"),
        ({"url": "https://me:secret@host.example/p.whl", "archive_info": {}}, "google-genai>=3.12"),
        ({"url": "file:///no/longer/there", "dir_info": {}}, "google-genai>=3.12"),
        (None, "google-genai>=3.12"),
    ],
)
def test_an_address_is_repeated_and_with_no_usable_source_the_requirements_are_named(command, origin, target):
    assert command(origin)[4:] == [target]


def test_an_environment_of_uvs_has_no_pip(command, monkeypatch):
    monkeypatch.setattr(install, "find_spec", lambda name: None)
    monkeypatch.setattr(install.shutil, "which", lambda name: name)
    assert command(None)[:5] == ["uv", "pip", "install", "--python", sys.executable]
