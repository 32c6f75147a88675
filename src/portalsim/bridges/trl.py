"""The TRL bridge: exported samples for `SFTTrainer`, and episodes for GRPO. docs/training.md has the recipe."""

import hashlib
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from portalsim.agent_driver.install import install_command
from portalsim.async_simulator import PathLike
from portalsim.world.errors import PortalsimError

from .trl_episodes import Episodes
from .trl_messages import read_samples
from .trl_tools import PortalEnvironment

try:
    import datasets

    from .trl_trainer import PortalGRPOTrainer
except ImportError as missing:
    raise PortalsimError(f"this needs TRL ({missing}): run {install_command('trl')}") from missing

__all__ = ["Episodes", "PortalEnvironment", "PortalGRPOTrainer", "load_samples", "task_rows"]


def load_samples(path: PathLike) -> datasets.Dataset:
    """Load a file of `portalsim export` as prompts and completions, so that only each last message carries loss."""
    file = Path(path).resolve()
    if not file.is_file() or not file.stat().st_size:
        raise PortalsimError(f"{path} has no samples; `portalsim export` writes them")
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    messages = datasets.List(datasets.Json())
    features = datasets.Features(prompt=messages, completion=messages, images=datasets.List(datasets.Image()))
    try:
        return datasets.Dataset.from_generator(_rows, features, gen_kwargs={"path": str(file), "digest": digest})
    except datasets.exceptions.DatasetGenerationError as error:
        raise error.__cause__ or error from None


def _rows(path: str, digest: str) -> Iterator[dict[str, Any]]:
    """Yield a file's samples. `datasets` caches them by the arguments, so `digest` keeps it from giving stale ones."""
    return read_samples(Path(path))


def task_rows(episodes: Episodes, count: int, seed: int = 0) -> datasets.Dataset:
    """Draw a `train_dataset` for `PortalEnvironment`. A row's `task` and `seed` go to `reset`, and not to the model."""
    rng, prompt = random.Random(seed), [{"role": "user", "content": ""}]
    drawn = (episodes.draw(rng) for _ in range(count))
    return datasets.Dataset.from_list([{"prompt": prompt, "task": task, "seed": own} for task, own in drawn])
