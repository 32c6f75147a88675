"""`portalsim serve`, which serves the pages for people and the HTTP API, or else a study."""

import re
import signal
import socket
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import click

from portalsim.agent_driver.driver import Driver
from portalsim.runs.folder import RunFolder
from portalsim.tasks import catalog
from portalsim.web import Listener, create_app, create_study_app
from portalsim.web.access import make_token
from portalsim.web.episodes import IDLE_SECONDS, MAX_EPISODES, Limits
from portalsim.web.scenario_cache import ScenarioCache
from portalsim.web.sessions import Sessions
from portalsim.web.study import Study
from portalsim.world.errors import PortalsimError


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--port", default=8400, type=click.IntRange(0, 65535), show_default=True, help="0 takes any free port.")
@click.option(
    "--portal-port",
    type=click.IntRange(0, 65535),
    help="The portals' port.  [default: the last one used, or any free one]",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The run folder.  [default: runs/served, or runs/study]",
)
@click.option("--study", metavar="SUITE", help="Collect a human baseline on these tasks, and serve nothing else.")
@click.option("--participants", default=10, type=click.IntRange(1, 1000), show_default=True, help="Links for a study.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to your network.")
@click.option(
    "--token",
    envvar="PORTALSIM_TOKEN",
    show_envvar=True,
    help="What clients must send. A study needs none.  [default: one is made, and printed]",
)
@click.option(
    "--max-episodes",
    default=MAX_EPISODES,
    type=click.IntRange(1),
    show_default=True,
    help="Episodes that may run at once.",
)
@click.option(
    "--idle",
    default=IDLE_SECONDS,
    type=click.IntRange(0),
    metavar="SECONDS",
    show_default=True,
    help="With no step for this long, an episode gives up its browser until the next. 0 is never.",
)
def serve(
    files: tuple[Path, ...],
    port: int,
    portal_port: int | None,
    out: Path | None,
    study: str | None,
    participants: int,
    host: str,
    token: str | None,
    max_episodes: int,
    idle: int,
) -> None:
    """Serve the portals for people, and the episode API. Scenario FILES are read again whenever they are saved."""
    if token is not None and not re.fullmatch(r"[\w.~+/=-]+", token, re.A):
        raise PortalsimError("a token is made of letters, digits and . _ ~ + / = -")
    tasks = catalog.select(study.split(",")) if study else []
    stop = threading.Event()
    with ExitStack() as cleanup:
        folder = RunFolder(out or Path("runs/study" if study else "runs/served"))
        cleanup.enter_context(folder.exclusive())
        sessions = Sessions(
            _start_driver(folder, host, portal_port),
            folder.root,
            ScenarioCache(list(files)),
            Limits(max_episodes, idle),
        )
        cleanup.callback(sessions.close)
        plan = Study.open(folder, tasks, participants) if study else None
        if plan:
            app, printed_token = create_study_app(sessions, plan), None
        else:
            # A generated token is kept while any attempt is open, so that pages and clients work after a restart.
            secret = token or make_token(folder.root / "open" / "token", keep=sessions.attempts.any_open)
            app, printed_token = create_app(sessions, secret), "TOKEN" if token else secret
        server = Listener(app, host, port)
        cleanup.callback(server.close)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # Unless under `nohup`.
            signal.signal(signal.SIGHUP, lambda *_: stop.set())
        host_name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        address = f"http://{host_name}:{server.port}"
        link = f"{address}/?token={printed_token}" if printed_token else f"{address}/"
        click.echo(f"portalsim is at {link} (Ctrl-C stops it). The portals are on port {folder.header['portal_port']}.")
        if printed_token:
            note = " TOKEN stands for yours." if token else ""
            click.echo(
                f"Clients send `Authorization: Bearer {printed_token}`.{note} Give an agent neither that nor the link."
            )
        for person in plan.participants if plan else ():
            click.echo(f"{person['name']}  {address}/study/{person['token']}")
        while not stop.wait(1):  # On Windows an endless wait does not see Ctrl-C.
            sessions.episodes.suspend_idle()


def _start_driver(folder: RunFolder, host: str, port: int | None) -> Driver:
    """Start the portals on `port`, or else on their last port if it is free, so that open pages keep working."""
    try:
        driver = Driver(host=host, port=folder.header.get("portal_port", 0) if port is None else port)
    except PortalsimError:
        if port is not None:
            raise
        driver = Driver(host=host)
    folder.update_header(portal_port=driver.server.port)
    return driver
