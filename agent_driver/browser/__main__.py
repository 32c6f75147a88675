"""A command that launches a browser as an episode would, and prints its path, or else what to install."""

import asyncio
import sys

from . import BrowserError
from .launch import Pool


async def probe() -> str | None:
    """Return the path of the browser that starts, or None if that is Playwright's own."""
    pool = Pool()
    try:
        await pool.give_back(await pool.take(), healthy=False)
        return pool.executable
    finally:
        await pool.close()


if __name__ == "__main__":
    try:
        print(asyncio.run(probe()) or "")
    except BrowserError as error:
        sys.exit(str(error))
