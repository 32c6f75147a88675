"""Talking to the `compatible/` adapter against a loopback server."""

from dataclasses import replace

from portalsim import Observation

from support.chat_server import own
from support.provider import in_thread

SEEN = Observation("Do it.", b"\x89PNG", 0, 500, False)
WAIT = own({"type": "wait"})


def talk(agent, *seen):
    async def go():
        try:
            return [await agent.act(each) for each in seen]
        finally:
            await agent.close()

    return in_thread(go())


def steps(count, **fields):
    return [replace(SEEN, step=n, screenshot=b"\x89PNG%d" % n, **fields) for n in range(count)]
