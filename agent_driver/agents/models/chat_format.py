"""The options that shape the messages of a chat with an open model."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from portalsim.world.errors import PortalsimError, unknown_name_message

from .conventions import CONVENTIONS
from .conventions.base import Convention, Coordinates, Grid, Size, resized

Message = dict[str, Any]


class Format(BaseModel):
    """The options that shape the messages. docs/chat.md describes each."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    convention: str = "portalsim"
    coordinates: Coordinates | None = None
    patch: int = Field(default=28, ge=1)
    min_pixels: int = Field(default=78_400, ge=1)
    max_pixels: int = Field(default=12_845_056, ge=1)
    scroll_unit: int | None = Field(default=None, ge=1)
    images: int = Field(default=5, ge=1)
    turns: int = Field(default=40, ge=1)
    history_tokens: int = Field(default=24_000, ge=4000)

    @field_validator("convention")
    @classmethod
    def _check_convention(cls, name: str) -> str:
        if name not in CONVENTIONS:
            raise ValueError(unknown_name_message("convention", name, CONVENTIONS))
        return name

    def on(self, screen: Size) -> Convention:
        """Return the convention, set up for a screen of this size."""
        kind = CONVENTIONS[self.convention]
        sizes = {
            "pixels": screen,
            "0-1000": (1000, 1000),
            "resized": resized(screen, self.patch, self.min_pixels, self.max_pixels),
        }
        return kind(Grid(screen, sizes[self.coordinates or kind.coordinates]), self.scroll_unit)

    def check(self, observe: str | None) -> None:
        """Raise if the convention cannot work with this kind of observation."""
        if observe in ("tree", "both") and not CONVENTIONS[self.convention].has_elements:
            raise PortalsimError(
                f"the {self.convention} convention has no actions on elements, so it cannot observe "
                f"{observe!r}; use the convention portalsim, or observe screenshots alone"
            )
