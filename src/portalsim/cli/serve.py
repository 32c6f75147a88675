"""`portalsim serve`."""

import signal
import threading
from pathlib import Path

import click

from portalsim.agent_driver.server import Server
from portalsim.simulator import Simulator
from portalsim.web import create_app
from portalsim.web.sessions import Sessions


@click.command()
@click.option("--port", default=8400, type=click.IntRange(0, 65535), show_default=True, help="0 takes any free port.")
@click.option(
    "--out",
    default="runs/served",
    type=click.Path(file_okay=False, path_type=Path),
    show_default=True,
    help="The run folder for finished attempts.",
)
def serve(port: int, out: Path) -> None:
    """Serve the portals for people, and the episode API, on loopback."""
    stop = threading.Event()
    with Simulator() as simulator:
        server = Server(create_app(Sessions(simulator, out)), port=port, threads=16)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        click.echo(f"portalsim is at http://127.0.0.1:{server.port}/ (Ctrl-C stops it)")
        while not stop.wait(1):  # On Windows an endless wait does not see Ctrl-C.
            pass
        server.close()
