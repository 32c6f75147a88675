"""The screen as a model sees it: the size of its pictures, and what its coordinates mean."""

import io
import math
from dataclasses import dataclass
from typing import Any, Self

from PIL import Image

_PATCH = 28
_QUANTIZE_METHOD = Image.Quantize.FASTOCTREE
_MAX_BYTES = 3_500_000
"""The most bytes in one picture, so that it is under 5 MB as base64."""


def number(value: Any) -> float:
    """Return a model's number, or raise `ValueError` if it is not one or is absurdly large."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= 1e9:
        raise ValueError(f"{value!r:.40} is not a usable number")
    return value


def patches(size: tuple[int, int]) -> int:
    """Count a picture's tokens as Anthropic does, one for each patch. The other providers count fewer."""
    return math.ceil(size[0] / _PATCH) * math.ceil(size[1] / _PATCH)


@dataclass(frozen=True)
class View:
    """A screen, and the size at which a model is shown it."""

    screen: tuple[int, int]
    size: tuple[int, int]
    """The size of the pictures that are sent."""

    @classmethod
    def within(cls, screen: tuple[int, int], edge: int, tokens: float = math.inf) -> Self:
        """Return the largest view, no larger than the screen, with at most this long edge and this many tokens."""
        for long in range(min(edge, max(screen)), 0, -1):
            size = round(screen[0] * long / max(screen)), round(screen[1] * long / max(screen))
            if patches(size) <= tokens:
                break
        return cls(screen, size)

    def point(self, x: Any, y: Any) -> dict[str, int]:
        """Return the screen's pixel under the middle of a picture's pixel."""
        if not (0 <= number(x) < self.size[0] and 0 <= number(y) < self.size[1]):
            raise ValueError(f"({x:g}, {y:g}) is off the screen, which is {self.size[0]} by {self.size[1]}")
        across, down = self.distance(int(x) + 0.5, int(y) + 0.5)
        return {"x": int(across), "y": int(down)}

    def distance(self, dx: Any, dy: Any) -> tuple[float, float]:
        """Scale a distance in the picture to the screen."""
        return number(dx) * self.screen[0] / self.size[0], number(dy) * self.screen[1] / self.size[1]

    def from_screen(self, x: float, y: float) -> tuple[int, int]:
        """Return the picture's pixel for a pixel of the screen."""
        return int((x + 0.5) * self.size[0] / self.screen[0]), int((y + 0.5) * self.size[1] / self.screen[1])

    def fit(self, png: bytes) -> bytes:
        """Shrink a screenshot or a magnified region to what can be sent."""
        image: Image.Image = Image.open(io.BytesIO(png))
        scale = min(self.size[0] / image.width, self.size[1] / image.height)
        if scale < 1:
            smaller = max(1, round(image.width * scale)), max(1, round(image.height * scale))
            size = self.size if image.size == self.screen else smaller
            image = image.convert("RGB").resize(size, Image.Resampling.LANCZOS)
            png = _encoded(image)
        return png if len(png) <= _MAX_BYTES else _encoded(image.convert("RGB").quantize(64, _QUANTIZE_METHOD))


def _encoded(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=3)
    return file.getvalue()
