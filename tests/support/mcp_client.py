"""A client of `portalsim mcp`."""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor

COMMAND = [sys.executable, "-P", "-m", "portalsim", "mcp"]


def as_client(talk, folder, *arguments):
    from mcp import Client, StdioServerParameters

    async def connect():
        words = [*COMMAND[1:], "--out", str(folder), *arguments]
        async with Client(StdioServerParameters(command=COMMAND[0], args=words, env=dict(os.environ))) as client:
            return await talk(client)

    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        return thread.submit(asyncio.run, connect()).result()


def text(answer):
    return answer.content[0].text
