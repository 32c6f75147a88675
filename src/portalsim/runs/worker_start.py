"""The entry point of a worker process. It imports nothing slow until the garbage collector is paused."""

import gc
import pickle
from multiprocessing.connection import Connection
from pathlib import Path


def main(pipe: Connection, root: Path, settings: bytes) -> None:
    """Load the worker and its pickled settings, spare the collector from scanning what was loaded, and run it."""
    gc.disable()
    from . import worker

    loaded = pickle.loads(settings)
    gc.freeze()
    gc.enable()
    worker.main(pipe, root, loaded)
