"""Notices, which are messages with fields that their recipient acts on: who may send each kind, and how it reads."""

from .schema import Message, NoticeAction, NoticeKind
from .schema.messages import NOTICE_ACTIONS, NOTICE_TEMPLATES
from .store import Store
from .values import show_date
from .workflows.clinical.findings import describe_finding


def kinds_for(store: Store) -> dict[NoticeKind, str]:
    """Return the kinds of notice that the user's role can send, with their titles."""
    clinician = bool(store.clinic.clinician)
    return {kind: each.title for kind, each in NOTICE_TEMPLATES.items() if (kind == "result") == clinician}


def title_of(kind: NoticeKind, action: NoticeAction | None) -> str:
    """Return a notice's default subject."""
    return "Critical result" if action == "emergency" else NOTICE_TEMPLATES[kind].title


def wording(store: Store, message: Message) -> list[str]:
    """Return the sentences that a notice's fields are shown as. A plain message has none."""
    if message.kind is None:
        return []
    lines = [NOTICE_TEMPLATES[message.kind].sentence.format(day=show_date(message.date), **dict(message))]
    lines += [f"{describe_finding(store, each)}." for each in message.findings]
    return list(filter(None, [*lines, f"{NOTICE_ACTIONS[message.action]}." if message.action else ""]))
