"""A mock model provider on loopback, and helpers that play a whole task against one."""

import asyncio
import atexit
import json
import shutil
import ssl
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import certifi
import pytest

from portalsim.agent_driver import agents
from portalsim.agent_driver.episode_loop import run_episode

from support import lines

_SCRIPTS = {}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    size: int


@cache
def _one_authority():
    """Write a file with one trusted certificate, and return its path.

    Each SDK client parses the machine's whole bundle, which takes longer than most tests. Loopback uses no TLS.
    """
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    bundle, path = Path(certifi.where()).read_text("utf-8"), Path(folder, "authority.pem")
    path.write_text("".join(bundle.partition(ssl.PEM_FOOTER)[:2]), "utf-8")
    return str(path)


class Provider:
    """An HTTP server that answers with `answer(request)`: a JSON body, or a status and a body.

    `answer` asserts the provider's rules. A broken rule is a 400, and is raised again when the `with` block ends.
    `faults` maps the number of a request, from 1, to the status that it gets in place of an answer.
    """

    def __init__(self, answer, faults=()):
        self.requests, self.broken, self.count = [], [], 0
        provider, faults = self, dict(faults)

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, json.loads(raw), len(raw))
                provider.count += 1
                if status := faults.get(provider.count):
                    return self.reply(status, _error(status, "try again"))
                provider.requests.append(request)
                try:
                    given = answer(request)
                except Exception as error:
                    provider.broken.append(error)
                    given = 400, _error(400, repr(error))
                return self.reply(*(given if isinstance(given, tuple) else (200, given)))

            def reply(self, status, body):
                content = json.dumps(body).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(content)))
                self.send_header("retry-after-ms", "1")
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        self._environment = pytest.MonkeyPatch()
        self._environment.setenv("SSL_CERT_FILE", _one_authority())
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._environment.undo()
        self._server.shutdown()
        self._server.server_close()
        if self.broken:
            raise self.broken[0]


def _error(status, message):
    return {"type": "error", "error": {"type": "error", "code": status, "message": message}}


def script(sim, task):
    """List the reference agent's actions on seed 0: `click`, `type`, `scroll`, and last of all `done`."""
    if task not in _SCRIPTS:
        with sim.episode(task) as episode:
            assert sim._wait(run_episode(episode._episode, agents.load("reference"))).status == "passed"
            _SCRIPTS[task] = [step["action"] for step in lines(episode._episode.folder / "steps.jsonl")]
    return list(_SCRIPTS[task])


def play(sim, task, agent, **conditions):
    """Let a model adapter work seed 0 of a task, and return the result. What the adapter raises is not caught."""

    async def loop():
        try:
            seen = episode.observe()
            while not seen.done:
                seen = episode.step(await agent.act(seen))
        finally:
            await agent.close()

    with sim.episode(task, **conditions) as episode:
        in_thread(loop())
        return episode.finish()


def in_thread(work):
    """Run a coroutine to its end on a thread of its own, since this one may have a running loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, work).result()
