"""Finding stored episodes, and reading them as recordings that can be replayed."""

from dataclasses import fields, replace
from pathlib import Path

from portalsim.agent_driver.conditions import Conditions
from portalsim.agent_driver.contract import Result
from portalsim.agent_driver.driver import SCREEN, check_screen
from portalsim.agent_driver.replay import Recording, read_lines
from portalsim.world.errors import PortalsimError

from .evidence import read_evidence
from .folder import RunFolder
from .lines import DAMAGE_ERRORS


def find(path: Path) -> tuple[RunFolder, list[Result]]:
    """Return the run folder that `path` is in, and the results of the episodes at or under `path`."""
    if not path.is_dir():
        raise PortalsimError(f"{path} is not a folder")
    resolved = path.resolve()
    root = next((each for each in (resolved, *resolved.parents) if (each / "run.json").is_file()), None)
    if root is None:
        raise PortalsimError(f"{path} is not in a run folder, which holds the background and the results")
    run, within = RunFolder(root), "/".join(resolved.relative_to(root).parts)
    latest = {result.path: result for result in run.results(within) if Path(result.path or "").is_relative_to(within)}
    if not latest:
        raise PortalsimError(f"{path} has no finished episode")
    return run, list(latest.values())


def read_at(path: Path) -> Recording:
    """Read the episode whose folder is `path`."""
    run, results = find(path)
    if (example := run.root / (results[0].path or "")) != path.resolve():
        raise PortalsimError(f"{path} is not an episode's folder, such as {example}")
    return read(run, results[0])


def read(run: RunFolder, result: Result) -> Recording:
    """Read all that replaying a result's episode takes, or raise an error that says why it cannot be replayed."""
    folder = run.root / (result.path or "")
    instance, image, events, stored_screen = read_evidence(run, result)
    try:
        lines = read_lines(folder)
        if len(lines) != result.steps or not all(
            "action" in line and type(line.get("events")) is int for line in map(dict, lines)
        ):
            raise ValueError(f"steps.jsonl does not hold the {result.steps} steps that were taken")
        if events and not lines:
            raise ValueError("it was worked outside portalsim's browser, so it has no steps")
        given = {
            each.name: result.conditions[each.name] for each in fields(Conditions) if each.name in result.conditions
        }
        conditions, screen = replace(Conditions(**given), look=instance.look), SCREEN
        if conditions.observe != "fhir":
            if not stored_screen:
                raise ValueError("it records no screen, as when it was worked outside portalsim's browser")
            screen = check_screen(stored_screen)
        guide = "" if conditions.prompt == "goal" else (folder / "guide.txt").read_text("utf-8")
    except DAMAGE_ERRORS as error:
        raise PortalsimError(f"cannot replay {folder}: {error}") from None
    return Recording(folder, instance, image, screen, conditions, guide, lines, events, result)
