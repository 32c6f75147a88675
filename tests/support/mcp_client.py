"""Talks to `portalsim mcp` through the MCP SDK's own client."""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor

COMMAND = [sys.executable, "-P", "-m", "portalsim", "mcp"]


def as_client(talk, folder, *arguments):
    """Start a server that saves to `folder`, and return what the coroutine `talk(client)` returns."""
    from mcp import Client, StdioServerParameters

    async def connect():
        server_arguments = [*COMMAND[1:], "--out", str(folder), *arguments]
        async with Client(
            StdioServerParameters(command=COMMAND[0], args=server_arguments, env=dict(os.environ))
        ) as client:
            return await talk(client)

    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        return thread.submit(asyncio.run, connect()).result()


def text(answer):
    """Return the text of a tool's result."""
    return answer.content[0].text
