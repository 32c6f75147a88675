"""The words of the reference agent: what each action is for, what it has read, and what follows from that."""

import re
from collections.abc import Sequence

from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Intent, Read, ScrollPage, See, Tab, Tick
from portalsim.world.schema import Document, Page
from portalsim.world.store import Store
from portalsim.world.values import show_date

from ..contract import Action
from ..remarks import handbook_says, note, worked_out
from ..screen_text import ScreenText, paper_lines, paper_passages, sentences
from ..values import Value, figures_in, likeness, names_in, shows, values_sent

_CITATION = re.compile(r', in "[^"]+" of [\d/]+')
_CITED_NUMBER = re.compile(r': (?P<number>[\d.]+), in "(?P<title>[^"]+)"')
_PAGE_NUMBER = re.compile(r"Page \d+ of \d+")
_KEY_PASSAGES = 2
"""How many of a document's sentences are noted for each sentence of a finding."""
_CHART_ROWS = 5
"""How many rows of a clinical chart's list are noted from one screen. The newest come first."""


def _closeness(passage: str, sentence: str) -> int:
    """Score how well a passage bears a sentence out: by the words that they share, and more by the figures."""
    return likeness(passage, sentence) + 2 * sum(shows(passage, value) for value in figures_in(sentence))


def _body_passages(page: Page) -> list[str]:
    """List a page's passages, less those of its letterhead, its title and its foot."""
    recipe, passages = page.recipe, paper_passages(paper_lines(page))
    body = " ".join(cell for block in recipe.blocks for cell in (block.text, *map(" ".join, block.rows)))
    in_body = (each for each in passages if likeness(each, body) >= 0.8 * likeness(each, each) > 0)
    return passages if recipe.picture else [each for each in in_body if recipe.title not in each]


class Commentary:
    """A writer of each turn's words. It says only what the screens that it has been shown bear out."""

    def __init__(self, world: Store, goal: str, is_clinical: bool) -> None:
        self._world, self._is_clinical = world, is_clinical
        self._seen = [goal]
        """The text of each screen or reply so far."""
        self._screen = ScreenText([], [], [])
        self._unsaid: list[str] = []
        self._noted: set[str] = set()
        self._phrases: list[str] = []
        self._worked_out_from: set[str] = set()
        self._key_passages: dict[str, tuple[str, set[str]]] = {}
        """The title of a page's document, and the sentences in it that findings rest on, by the page's id."""

    def look_for(self, phrases: Sequence[str]) -> None:
        self._phrases += phrases
        self._noted.clear()  # A new item has begun, and the last one's notes may have left the scratchpad.

    def look_in(self, document: Document, finding: str, asked: Sequence[str], is_worked_out: bool) -> None:
        pages = [self._world.get(Page, id) for id in document.pages]
        passages = [each for page in pages for each in _body_passages(page)]
        said = [_CITATION.sub("", each) for each in sentences(finding) if document.title in each] or sentences(finding)
        key = {each for each in passages if is_worked_out and re.search(r"\d", each)}
        for sentence in [*said, *(fact for fact in asked if not any(fact in each for each in said))]:
            ranked = sorted(((_closeness(each, sentence), each) for each in passages), reverse=True)
            key |= {each for score, each in ranked[:_KEY_PASSAGES] if score >= max(2, ranked[0][0] - 1)}
        self._worked_out_from |= {document.title} if is_worked_out else set()
        for page in pages:
            self._key_passages.setdefault(page.id, (document.title, set()))[1].update(key)

    def work_out(self, value: str, inputs: Sequence[str]) -> None:
        if all(self._was_shown(each) for text in inputs for each in figures_in(text)):
            self._unsaid.append(worked_out(inputs, [value]))
            self.hear(value)

    def find(self, finding: str) -> None:
        """Note a finding, less any sentence that has a value which no screen has shown, such as a deadline."""
        said = []
        for sentence in sentences(finding):
            values = [*figures_in(_CITATION.sub("", sentence)), *names_in(sentence)]
            if (fact := _CITED_NUMBER.search(sentence)) and fact["title"] in self._worked_out_from:
                self._unsaid.append(worked_out([f'"{fact["title"]}"'], [fact["number"]]))
                values = [each for each in values if each.text != fact["number"]]
            if all(map(self._was_shown, values)):
                said.append(sentence)
        if said:
            self._note(" ".join(said))

    def conclude(self, item: str, rule: str, outcome: str) -> None:
        self._unsaid += [handbook_says(rule)] * bool(rule) + [note(f"To do on {item}: {outcome}.")] * bool(outcome)

    def see(self, screen: ScreenText) -> None:
        """Take in a new screen, and note what was expected on it."""
        self._screen = screen
        self.hear(" | ".join(screen.passages))
        for passage in screen.passages:
            if any(phrase in passage for phrase in self._phrases):
                self._note(f"The policy: {passage.rstrip('.')}.")
        for title, key in (self._key_passages[page.id] for page in screen.pages if page.id in self._key_passages):
            if found := [each for each in screen.passages if each in key and each not in self._noted]:
                self._noted.update(found)
                self._note(f'In "{title}": {" / ".join(found)}')

    def hear(self, text: str) -> None:
        """Take in the text of a screen or of a reply."""
        self._seen.append(text)

    def finished(self, intent: Intent, text: str, tab: str) -> None:
        """Note what an intent was meant to bring into view. `text` is its target's, and `tab` is in front."""
        passages = self._screen.passages
        match intent:
            case Read(label) if text not in ("", "\u2014"):
                self._note(f"{label.rstrip('*')}: {text}")
            case See(words):
                if passage := next((each for each in passages if words in each and " " in each[20:]), None):
                    self._note(passage)
            case ScrollPage() if self._is_clinical:
                self.read_through()
            case ScrollPage() if tab == "fax" and self._screen.pages:
                if number := next(filter(None, map(_PAGE_NUMBER.search, passages)), None):
                    self._note(f"{number[0]} of this fax: {self._heading(self._screen.pages[0])}")

    def read_through(self) -> None:
        """Note what a clinician reads on this screen: a list's first rows, or a guideline's or a report's sentences."""
        passages = self._screen.passages if self._is_clinical else []
        rows = [each for each in passages if " | " in each]
        for passage in [*rows[:_CHART_ROWS], *(each for each in passages if each.endswith(".") and each not in rows)]:
            self._note(passage)

    def _heading(self, page: Page) -> str:
        """Say which document a page of a fax belongs to, by its title if the page bears that."""
        title, lines = self._world.get(Document, page.document_id).title, paper_lines(page)
        return title if any(title.lower() in each.lower() for each in lines) else " / ".join(lines[:2])

    def _note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            self._unsaid.append(note(text))

    def _was_shown(self, value: Value) -> bool:
        return any(shows(each, value) for each in reversed(self._seen))

    def working(self, action: Action, inputs: Sequence[str] | None, source: str = "") -> str:
        """Say what an action's values are worked out from, if they are. `source` is the title of such a document."""
        values = [each for each in values_sent(action) if each.can_be_worked_out]
        unseen = [each for each in values if not self._was_shown(each)]
        given = [f'"{source}"'] if source else [each for each in inputs or () if figures_in(each)]
        if given and len(values) == 1 and not shows(" | ".join(given), values[0]):
            unseen = values  # A screen may have shown the same figure by chance.
        elif inputs is not None and unseen and all(each.kind in ("date", "time") for each in unseen):
            given = [f"today, {show_date(self._world.today)}"]
        return worked_out(given, [each.text for each in unseen]) if given and unseen else ""

    def allows_slip(self, intent: Intent) -> bool:
        """Whether a slip, which no model learns, would take no note's place, and leave no screen that is new."""
        return not self._unsaid and not (isinstance(intent, Tab) and self._seen.count(self._seen[-1]) < 2)

    def words(self, *thoughts: str) -> str:
        """Return a turn's words: all that is still unsaid, and then these thoughts."""
        said, self._unsaid = [*self._unsaid, *thoughts], []
        return "\n".join(filter(None, said))


def purpose(intent: Intent, action: Action, clicks: int, target: str) -> str:
    """Say what an action is for. `clicks` counts the intent's earlier ones, and `target` is the text that it aims at.

    A scroll does not name what it is looking for, which has not been seen yet.
    """
    match intent, action["type"]:
        case ScrollPage(), _:
            return "Read on."
        case _, "scroll":
            return f"What I need is further {'up' if action['dy'] < 0 else 'down'}."
        case Tab(), _:
            return f'Go to the tab "{target}".'
        case Fill(label), "type":
            return f'Fill in "{label.rstrip("*")}".'
        case Choose(label), _ if clicks:
            return f'For "{label.rstrip("*")}", choose "{target}".'
        case Fill(label) | Choose(label), _:
            return f'Click the {"field" if isinstance(intent, Fill) else "list"} "{label.rstrip("*")}".'
        case Tick(label, group), _:
            return f'For "{group}", choose "{label.rstrip("*")}".' if group else f'Tick "{label.rstrip("*")}".'
        case Click(name), _:
            return f'Click "{target or name.rstrip("*")}".'
    return ""
