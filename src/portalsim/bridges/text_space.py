"""A Gymnasium space that holds any text, and that works in a vector environment's shared memory.

Gymnasium's own `Text` holds only a listed alphabet, and `AsyncVectorEnv` reads it out of shared memory just once, when
it is still blank.
"""

import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory


class AnyText(Text):
    """The space of all strings up to a length. Its random samples are ASCII, and begin with `sample_prefix`."""

    def __init__(self, max_length: int, sample_prefix: str = "") -> None:
        super().__init__(max_length, min_length=0, charset=string.printable)
        self._sample_prefix = sample_prefix

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return (self._sample_prefix + super().sample(mask, probability))[: self.max_length]

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


class _SharedTexts(Sequence[str]):
    """A view of one text for each environment. Like a shared array, it shows the latest values until it is copied."""

    def __init__(self, memory: Any) -> None:
        self._memory = memory

    def __len__(self) -> int:
        return len(self._memory)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        size, content = self._memory[index]
        return content[: size.value].decode("utf-8", "surrogatepass")

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return [(ctx.RawValue("q"), ctx.RawArray("c", 4 * space.max_length)) for _ in range(n)]


@read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: Any, n: int = 1) -> _SharedTexts:
    return _SharedTexts(shared_memory)


@write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: Any) -> None:
    size, content = shared_memory[index]
    content.raw = encoded = value.encode("utf-8", "surrogatepass")
    size.value = len(encoded)
