"""The connection to a browser that was started with `--remote-debugging-pipe=cbor`."""

import asyncio
from collections.abc import Callable
from itertools import count
from typing import Any

from . import cbor

Json = dict[str, Any]


class CommandFailed(Exception):
    """The browser refused a command, or its page or the browser itself has gone."""


class PipeSession:
    """The commands and events of one page, or with no `id`, of the browser itself."""

    def __init__(self, connection: "Connection", id: str | None) -> None:
        self._connection, self.id = connection, id
        self._replies: dict[int, asyncio.Future[Json]] = {}
        self._listeners: dict[str, list[Callable[[Any], None]]] = {}
        self.ended: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        """Why the session is over, once it is."""

    async def send(self, method: str, params: Json | None = None) -> Json:
        """Send a command, and return its result."""
        if self.ended.done():
            raise CommandFailed(self.ended.result())
        number = self._connection.write(self.id, method, params or {})
        self._replies[number] = asyncio.get_running_loop().create_future()
        try:
            reply = await self._replies[number]
        finally:
            del self._replies[number]
        if "error" in reply:
            raise CommandFailed(f"{method}: {reply['error']['message']}")
        result: Json = reply["result"]
        return result

    def on(self, event: str, listener: Callable[[Any], None]) -> None:
        """Call a function with the parameters of each event of a name."""
        self._listeners.setdefault(event, []).append(listener)

    def receive(self, message: Json) -> None:
        """Hand a reply to whoever still waits for it, or an event to its listeners."""
        if "id" not in message:
            for listener in self._listeners.get(message["method"], ()):
                listener(message.get("params", {}))
        elif (reply := self._replies.get(message["id"])) and not reply.done():
            reply.set_result(message)

    def end(self, why: str) -> None:
        """Fail the commands that are under way, and all later ones."""
        if not self.ended.done():
            self.ended.set_result(why)
        for number in self._replies:
            self.receive({"id": number, "error": {"message": why}})


class Connection(asyncio.Protocol):
    """The sessions that share one browser's pipe."""

    def __init__(self) -> None:
        self.browser = PipeSession(self, None)
        self._sessions: dict[str | None, PipeSession] = {None: self.browser}
        self._transport: Any = None
        self._numbers = count(1)
        self._unread = bytearray()
        self.browser.on("Target.detachedFromTarget", self._detach)

    def attach(self, id: str) -> PipeSession:
        """Start following the session that the browser has opened under an id."""
        session = self._sessions[id] = PipeSession(self, id)
        session.on("Inspector.targetCrashed", lambda _: session.end("the page crashed"))
        if self.browser.ended.done():
            session.end(self.browser.ended.result())
        return session

    def _detach(self, event: Json) -> None:
        if session := self._sessions.pop(event["sessionId"], None):
            session.end("the page has been closed")

    def write(self, session: str | None, method: str, params: Json) -> int:
        """Write a command, and return the number that its reply will have."""
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": params} | ({"sessionId": session} if session else {})
        self._transport.write(cbor.encode(message))
        return number

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._unread += data
        while len(self._unread) >= cbor.HEAD_SIZE and len(self._unread) >= (size := cbor.size_of(self._unread)):
            message = cbor.decode(bytes(self._unread[:size]))
            del self._unread[:size]
            if session := self._sessions.get(message.get("sessionId")):
                session.receive(message)

    def connection_lost(self, error: Exception | None) -> None:
        for session in self._sessions.values():
            session.end("the browser has been closed")

    def close(self) -> None:
        if self._transport:
            self._transport.abort()
        self.connection_lost(None)
