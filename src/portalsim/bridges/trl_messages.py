"""Converts the messages of `Chat` and of `portalsim export` to TRL's form. Fine-tuning and GRPO both use it."""

import base64
import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from portalsim.tasks.suites import FIRST_TEST_SEED, split_of
from portalsim.world.errors import PortalsimError

Message = dict[str, Any]


def split_images(messages: Sequence[Message]) -> tuple[list[Message], list[str]]:
    """Return the messages as lists of parts, with a placeholder for each image, and then the URLs of the images."""
    converted, urls = [], []
    for message in messages:
        content = message["content"]
        parts: list[Message] = [{"type": "text", "text": content}] if isinstance(content, str) else content
        urls += [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
        parts = [{"type": "image"} if part["type"] == "image_url" else dict(part) for part in parts]
        converted.append({"role": message["role"], "content": parts})
    return converted, urls


def decode_url(url: str) -> bytes:
    """Return the content of a `data:` URL."""
    return base64.b64decode(url.partition(",")[2])


def open_image(url: str) -> Image.Image:
    """Open the image of a `data:` URL. Its pixels are decoded when they are first used."""
    return Image.open(io.BytesIO(decode_url(url)))


def read_samples(path: Path) -> Iterator[dict[str, Any]]:
    """Yield each sample of an export as a `prompt`, a `completion` that is its last message, and its `images`."""
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                yield _row(json.loads(line))
            except PortalsimError as error:
                raise PortalsimError(f"{path}, line {number}: {error}") from None
            except (ValueError, LookupError, TypeError, AttributeError):
                raise PortalsimError(f"{path}, line {number}: this is not a sample of `portalsim export`") from None


def _row(sample: dict[str, Any]) -> dict[str, Any]:
    if sample["seed"] >= FIRST_TEST_SEED or split_of(sample["task"].partition("/")[0]) == "test":
        raise PortalsimError(
            f"{sample['task']} on seed {sample['seed']} is in the test split; export a run of `--split train`"
        )
    if "tools" in sample:
        raise PortalsimError(f"{sample['task']} was done over FHIR; export a run of `--observe screenshot`")
    messages, urls = split_images(sample["messages"])
    return {"prompt": messages[:-1], "completion": [messages[-1]], "images": list(map(_image_cell, urls))}


def _image_cell(url: str) -> dict[str, Any]:
    """Return an image as the `datasets` library stores one."""
    if url.startswith("data:"):
        return {"path": None, "bytes": decode_url(url)}
    if not Path(url).is_file():
        raise PortalsimError(f"{url} is missing; keep the run folder where it was, or export with --inline-images")
    return {"path": url, "bytes": None}
