"""The sidecar of a Harbor task, which serves one attempt at one instance and grades it when Harbor collects it."""

import asyncio
import sys
from pathlib import Path

import click

from portalsim.runs.folder import RunFolder, write_atomically
from portalsim.world.errors import PortalsimError

from . import by_browser, by_mcp
from .trial import COLLECT_FILE, COLLECTED_FILE, READY_FILE, RUN_FOLDER, SETTINGS_FILE, TrialSettings

_POLL_SECONDS = 0.1


async def serve(task_folder: Path, data: Path, host: str, port: int) -> None:
    """Serve the task in `task_folder` until the process is stopped. The result and the signals go into `data`."""
    settings = TrialSettings.model_validate_json((task_folder / SETTINGS_FILE).read_bytes())
    task = settings.load_task(task_folder)
    try:
        (data / RUN_FOLDER).mkdir(parents=True)
    except FileExistsError:
        raise PortalsimError(f"{data} has had its one attempt; start another trial") from None
    serving = by_browser.serving if settings.browser == "external" else by_mcp.serving
    async with serving(settings, task, RunFolder(data / RUN_FOLDER), host, port) as (bound_port, collect):
        write_atomically(data / READY_FILE, str(bound_port).encode())
        while not (data / COLLECT_FILE).exists():
            await asyncio.sleep(_POLL_SECONDS)
        await collect()
        (data / COLLECTED_FILE).touch()
        await asyncio.Event().wait()  # Harbor copies the run folder out of a running container.


@click.command()
@click.argument("task_folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("data", type=click.Path(file_okay=False, path_type=Path))
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=0, help="The default takes any free port.")
def main(task_folder: Path, data: Path, host: str, port: int) -> None:
    """Serve the exported task in TASK_FOLDER, and keep its result in DATA."""
    try:
        asyncio.run(serve(task_folder.resolve(), data.resolve(), host, port))
    except PortalsimError as error:
        sys.exit(f"portalsim: {error}")


if __name__ == "__main__":
    main()
