"""Starting the benchmark's processes, and measuring their memory."""

import asyncio
import multiprocessing
import os
import platform
import sys
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psutil

T = TypeVar("T")
_SPAWN = multiprocessing.get_context("spawn")


def print_progress(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def describe() -> str:
    """Name the machine's system, cores, memory and Python in one line."""
    memory = psutil.virtual_memory().total / 2**30
    return f"{platform.system()}, {os.cpu_count()} cores, {memory:.0f} GB, Python {platform.python_version()}"


def process_tree() -> list[psutil.Process]:
    """List this process and all of its descendants."""
    return [me := psutil.Process(), *me.children(recursive=True)]


def megabytes() -> float:
    """Return the PSS of the process tree. A system with no PSS gives the USS, which leaves out shared pages."""
    total = 0
    for process in process_tree():
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / 2**20


def heap_megabytes() -> float:
    """Return the process tree's memory that no file backs. Unlike the PSS, another Chromium does not affect it."""
    total = 0
    for process in process_tree():
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total / 2**20


def _run(function: Callable[..., Coroutine[Any, Any, T]], *arguments: Any) -> T:
    return asyncio.run(function(*arguments))


def in_new_process(function: Callable[..., Coroutine[Any, Any, T]], *arguments: Any) -> T:
    """Run an async function in a new process, so that nothing measured earlier is still in memory."""
    with ProcessPoolExecutor(1, _SPAWN) as pool:
        return pool.submit(_run, function, *arguments).result()


def _spin() -> None:
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive():
        sum(range(100_000))


@contextmanager
def busy_cores() -> Iterator[int]:
    """Keep one process spinning on each core during a block, and yield how many there are."""
    spinners = [_SPAWN.Process(target=_spin, daemon=True) for _ in range(os.cpu_count() or 1)]
    for spinner in spinners:
        spinner.start()
    try:
        yield len(spinners)
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.join()
