"""Putting a solution's intents, which name labels as the fixed look has them, into the words of a world's look."""

from portalsim.world.looks import Labels, look_of
from portalsim.world.schema import Payer
from portalsim.world.store import Store

from .intents import Choose, Click, Fill, Intent, Intents, Read, See, Tab, Tick


def reworded(world: Store, intents: Intents) -> Intents:
    """Pass intents on, each in the labels of the portal whose tab is in front."""
    look = look_of(world)
    labels = look.labels("ehr")
    try:
        intent = next(intents)
        while True:
            if isinstance(intent, Tab) and look.rearranges:
                payer = world.get_or_none(Payer, intent.id.removeprefix("payer-"))
                labels = look.labels(payer.style if payer else intent.id)
            intent = intents.send((yield _reword(intent, labels)))
    except StopIteration:
        return


def _reword(intent: Intent, labels: Labels) -> Intent:
    """Reword an intent's label. Options, boxes, typed text and what is clicked in a named row are data, and stay."""
    match intent:
        case Click(name, row=""):
            return intent._replace(name=_name(name, labels))
        case Fill() | Choose() | Read():
            return intent._replace(label=_name(intent.label, labels))
        case Tick(label, group):
            return Tick(label, labels(group))
        case See(text):
            return intent._replace(text=labels(text))
    return intent


def _name(name: str, labels: Labels) -> str:
    """Reword a control's name, which may give only its start, or be the button that confirms another."""
    if name.endswith("*"):
        return labels(name[:-1]) + "*"
    if name.startswith("Yes, "):
        confirmed = (words for key, words in labels.wordings.items() if f"Yes, {key.lower()}" == name)
        return next((f"Yes, {words.lower()}" for words in confirmed), name)
    return labels(name)
