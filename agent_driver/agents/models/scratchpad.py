"""The scratchpad: the notes that a model writes in `<memory>` tags, which outlast the turns that held them."""

import re

NOTE = r"<memory>(?:(?!<memory>).)*?</memory>"
"""The pattern of a note with its tags. Nothing in a note is read as an action."""
_MAX_CHARACTERS = 8000


class Scratchpad:
    """A model's notes, oldest first. Past `_MAX_CHARACTERS`, the oldest are dropped."""

    def __init__(self) -> None:
        self.notes: list[str] = []

    def add(self, reply: str) -> None:
        """Keep each note of a reply. A note that is written again moves to the end, and takes no more room."""
        found = (each.removeprefix("<memory>").removesuffix("</memory>") for each in re.findall(NOTE, reply, re.S))
        for note in filter(None, (each.strip()[:_MAX_CHARACTERS] for each in found)):
            self.notes = [*(each for each in self.notes if each != note), note]
            while sum(map(len, self.notes)) > _MAX_CHARACTERS:
                del self.notes[0]
