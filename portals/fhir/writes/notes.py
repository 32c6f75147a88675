"""Readers that turn a note, a message or a result notice into the values of its command."""

import re
from base64 import b64decode

from portalsim.world.commands.notes import recipients
from portalsim.world.schema.messages import NOTICE_ACTIONS

from .. import terms
from ..outcome import Json
from ..views.documents import with_title
from .body import Body, Element, resolve
from .coding import concept_text, read_action
from .findings import FINDING_ADVICE, read_rows
from .shared import ignore_protocols, read_notes, read_patient

_CONTEXT = ("encounter", "event", "period", "facilityType", "practiceSetting", "sourcePatientInfo")
"""The elements of a DocumentReference's `context` that are ignored: all but `related`."""
_GIVE_ACTION = (
    f'Give "reasonCode": [{{"coding": [{{"code": CODE}}]}}], where CODE is one of {", ".join(NOTICE_ACTIONS)}.'
)


def _read_attachment(attachment: Element) -> str:
    """Decode an attachment of plain text."""
    attachment.ignore(title=str, language=str, creation=str, size=int, hash=str)
    if attachment.text("contentType").partition(";")[0].strip().lower() not in ("", "text/plain", "text/markdown"):
        raise attachment.refused("contentType", "Only text/plain can be stored.")
    data = re.sub(r"[\r\n]", "", attachment.text("data")).rstrip("=")
    try:
        return b64decode(data + "=" * (-len(data) % 4), validate=True).decode()
    except ValueError:
        raise attachment.malformed("data", "This must be text in UTF-8, as base64.", "value") from None


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def document_reference(body: Body) -> Json:
    body.choice("status", "current")
    body.choice("docStatus", "final", default="final", advice="A note is signed when it is saved.")
    body.check_timestamp("date")
    body.ignore(identifier=list, masterIdentifier=dict, type=dict, category=list)
    body.ignore(author=list, authenticator=dict, custodian=dict)
    patient_id, note_context, text, titles = read_patient(body), body.child("context"), "", [body.text("description")]
    note_context.ignore(**{name: type(note_context.data[name]) for name in _CONTEXT if name in note_context.data})
    findings, plan, words = read_rows(body, note_context.children("related"), has_plan=True)
    if "content" in body.data or not (findings or plan):
        content = body.only_child("content", 'Give [{"attachment": {"contentType": "text/plain", "data": BASE64}}].')
        content.ignore(format=dict)
        attachment = content.child("attachment")
        if not (findings or plan) or "text" in attachment.data:
            attachment.require("data", "Give the text in UTF-8, as base64. A note needs text, a finding or a plan row.")
        text, titles = _read_attachment(attachment), [*titles, attachment.text("title")]
    if not (findings or plan) and body.context.clinic.clinician:
        why = "This note has only text, and colleagues go by a note's findings and its plan. To give them, add another."
        body.warn("context.related", f"{why} {FINDING_ADVICE}")
    text = _paragraphs(text, *words)
    return {
        "patient_id": patient_id,
        "text": with_title(text, *titles) if text or findings or plan else "",
        "findings": findings,
        "plan": plan,
    }


def _reply_recipient(body: Element) -> str:
    """Return who sent the message or request that a Communication answers, if that is one colleague, or ""."""
    senders = set()
    for reference in (*body.children("inResponseTo"), *body.children("partOf"), *body.children("basedOn")):
        reference.ignore(display=str, type=str, identifier=dict)
        if target := reference.text("reference"):
            resource = resolve(body.context, target, reference.path).resource
            if element := {"Communication": "sender", "Task": "requester"}.get(resource["resourceType"]):
                senders.add(resource.get(element, {}).get("reference", "").partition("/")[2])
    senders = senders.intersection(recipients(body.context.world)) - {body.context.clinic.clinician}
    return senders.pop() if len(senders) == 1 else ""


def _recipient(body: Element) -> str:
    if "recipient" not in body.data and (answered := _reply_recipient(body)):
        return answered
    recipient = body.only_child("recipient", "It is a Practitioner, or an Organization of the type `team`.")
    to: str = recipient.target("Practitioner", "Organization").resource["id"]
    if to not in recipients(body.context.world):
        raise recipient.refused("", "A message can go to a Practitioner, or to an Organization of the type `team`.")
    return to


def _payload(body: Element) -> tuple[list[str], list[Element]]:
    """Return the texts and the references in a Communication's payload."""
    texts, references = [], []
    for each in body.children("payload"):
        if "contentReference" in each.data:
            references.append(each.child("contentReference"))
        elif "contentAttachment" in each.data:
            attachment = each.child("contentAttachment")
            attachment.require("data", "Give the text in UTF-8, as base64.")
            texts.append(_read_attachment(attachment))
        else:
            texts.append(each.text("contentString"))
    return texts, references


def communication(body: Body) -> Json:
    """Read a Communication as a result notice if it has findings, or else as a plain message."""
    body.choice("status", "completed", "in-progress", advice="A message is sent at once.")
    body.check_timestamp("sent")
    body.check_timestamp("received")
    ignore_protocols(body)
    body.ignore(identifier=list, medium=list, encounter=dict, sender=dict)
    body.ignore(basedOn=list, partOf=list, inResponseTo=list)
    to, (texts, attached) = _recipient(body), _payload(body)
    findings, _, words = read_rows(body, [*body.children("about"), *body.children("reasonReference"), *attached])
    action = read_action(body, terms.NOTICE_ACTION, NOTICE_ACTIONS, "reasonCode", "category")
    text, subject = _paragraphs(*texts, *read_notes(body), *words), concept_text(body.child("topic"))
    urgent = body.choice("priority", "routine", "urgent", "asap", "stat", default="routine") != "routine"
    values = {"to": to, "subject": subject, "text": text, "urgent": urgent}
    if findings:
        if not action:
            body.warn("reasonCode", f"This notice has no action. If it needs one, send it again. {_GIVE_ACTION}")
        return values | {"patient_id": read_patient(body), "kind": "result", "findings": findings, "action": action}
    if action:
        raise body.malformed(
            "about", f"Required, since a result notice has at least one finding. {FINDING_ADVICE}", "required"
        )
    body.require("payload", 'Give [{"contentString": TEXT}], or for a result notice, findings in `about`.')
    if body.context.clinic.clinician:
        why = (
            "This is a plain message, which starts no work. Colleagues act on a result notice, which has findings here."
        )
        body.warn("about", f"{why} {FINDING_ADVICE}")
    patient_id = read_patient(body) if "subject" in body.data else ""
    return values | {"patient_id": patient_id, "subject": subject or text.strip().partition("\n")[0][:60]}
