"""Running the `compatible/` adapter against a mock server, with no browser."""

from dataclasses import replace

from portalsim import Observation

from support.chat_server import own
from support.provider import in_thread

SEEN = Observation("Do it.", b"\x89PNG", 0, 500, False)
WAIT = own({"type": "wait"})


def talk(agent, *seen):
    """Give an agent each observation in turn, close it, and list its turns."""

    async def go():
        try:
            return [await agent.act(each) for each in seen]
        finally:
            await agent.close()

    return in_thread(go())


def steps(count, **fields):
    """List made-up observations for this many steps."""
    return [replace(SEEN, step=n, screenshot=b"\x89PNG%d" % n, **fields) for n in range(count)]
