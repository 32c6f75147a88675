"""The HTTP server behind the portals and the episode API."""

import logging
import socket
import threading
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server

from portalsim.world.errors import PortalsimError


class Server:
    """A waitress server that runs on a thread of its own from the moment it is made. Port 0 takes any free port."""

    def __init__(self, application: WSGIApplication, host: str = "127.0.0.1", port: int = 0, threads: int = 4) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # A short queue is normal here.
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise PortalsimError(
                f"cannot listen on {host} port {port}: {(error.strerror or '').partition(' (')[0]}"
            ) from None
        self.port: int = listener.getsockname()[1]
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(
            application,
            map=self._channels,
            sockets=[listener],
            threads=threads,
            connection_limit=500,
            asyncore_use_poll=True,
        )
        self._thread = threading.Thread(target=self._server.run, name=f"portalsim-http-{self.port}", daemon=True)
        self._thread.start()

    def close(self) -> None:
        if self._thread.is_alive():
            self._server.task_dispatcher.shutdown()
            # Waitress has no stop call. Its loop ends when it has no sockets left, which only its own thread may close.
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
            self._thread.join(5)
