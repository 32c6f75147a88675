"""Notes, messages and result notices, as the values of their commands."""

import re
from base64 import b64decode

from portalsim.world.commands.notes import recipients
from portalsim.world.schema.messages import NOTICE_ACTIONS

from .. import terms
from ..outcome import Json
from ..views.paper import titled
from .body import Body, Element, resolve
from .coding import action_in, said
from .findings import WHAT_COUNTS, rows_in
from .shared import notes_in, pass_over_protocols, patient_in

_CONTEXT = ("encounter", "event", "period", "facilityType", "practiceSetting", "sourcePatientInfo")
"""Its elements beside `related`."""
_GIVE_ACTION = (
    f'Give "reasonCode": [{{"coding": [{{"code": CODE}}]}}], where CODE is one of {", ".join(NOTICE_ACTIONS)}.'
)


def _text_in(attachment: Element) -> str:
    attachment.pass_over(title=str, language=str, creation=str, size=int, hash=str)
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
    body.stamp("date")
    body.pass_over(identifier=list, masterIdentifier=dict, type=dict, category=list)
    body.pass_over(author=list, authenticator=dict, custodian=dict)
    patient_id, context, text, titles = patient_in(body), body.one("context"), "", [body.text("description")]
    context.pass_over(**{name: type(context.data[name]) for name in _CONTEXT if name in context.data})
    findings, plan, words = rows_in(body, context.many("related"), has_plan=True)
    if "content" in body.data or not (findings or plan):
        content = body.only("content", 'Give [{"attachment": {"contentType": "text/plain", "data": BASE64}}].')
        content.pass_over(format=dict)
        attachment = content.one("attachment")
        if not (findings or plan) or "text" in attachment.data:
            attachment.require("data", "Give the text in UTF-8, as base64. A note needs text, a finding or a plan row.")
        text, titles = _text_in(attachment), [*titles, attachment.text("title")]
    if not (findings or plan) and body.chart.clinic.clinician:
        why = "This note has only text, and colleagues go by a note's findings and its plan. To give them, add another."
        body.warn("context.related", f"{why} {WHAT_COUNTS}")
    text = _paragraphs(text, *words)
    return {
        "patient_id": patient_id,
        "text": titled(text, *titles) if text or findings or plan else "",
        "findings": findings,
        "plan": plan,
    }


def _answered(body: Element) -> str:
    """Who sent the message that it answers, or the request that it is part of, if that is one colleague."""
    senders = set()
    for reference in (*body.many("inResponseTo"), *body.many("partOf"), *body.many("basedOn")):
        reference.pass_over(display=str, type=str, identifier=dict)
        if target := reference.text("reference"):
            resource = resolve(body.chart, target, reference.path).resource
            if element := {"Communication": "sender", "Task": "requester"}.get(resource["resourceType"]):
                senders.add(resource.get(element, {}).get("reference", "").partition("/")[2])
    senders = senders.intersection(recipients(body.chart.world)) - {body.chart.clinic.clinician}
    return senders.pop() if len(senders) == 1 else ""


def _recipient(body: Element) -> str:
    if "recipient" not in body.data and (answered := _answered(body)):
        return answered
    recipient = body.only("recipient", "It is a Practitioner, or an Organization of the type `team`.")
    to: str = recipient.target("Practitioner", "Organization").resource["id"]
    if to not in recipients(body.chart.world):
        raise recipient.refused("", "A message can go to a Practitioner, or to an Organization of the type `team`.")
    return to


def _payload(body: Element) -> tuple[list[str], list[Element]]:
    """Its texts, and its references."""
    texts, references = [], []
    for each in body.many("payload"):
        if "contentReference" in each.data:
            references.append(each.one("contentReference"))
        elif "contentAttachment" in each.data:
            attachment = each.one("contentAttachment")
            attachment.require("data", "Give the text in UTF-8, as base64.")
            texts.append(_text_in(attachment))
        else:
            texts.append(each.text("contentString"))
    return texts, references


def communication(body: Body) -> Json:
    body.choice("status", "completed", "in-progress", advice="A message is sent at once.")
    body.stamp("sent")
    body.stamp("received")
    pass_over_protocols(body)
    body.pass_over(identifier=list, medium=list, encounter=dict, sender=dict)
    body.pass_over(basedOn=list, partOf=list, inResponseTo=list)
    to, (texts, attached) = _recipient(body), _payload(body)
    findings, _, words = rows_in(body, [*body.many("about"), *body.many("reasonReference"), *attached])
    action = action_in(body, terms.NOTICE_ACTION, NOTICE_ACTIONS, "reasonCode", "category")
    text, subject = _paragraphs(*texts, *notes_in(body), *words), said(body.one("topic"))
    urgent = body.choice("priority", "routine", "urgent", "asap", "stat", default="routine") != "routine"
    values = {"to": to, "subject": subject, "text": text, "urgent": urgent}
    if findings:
        if not action:
            body.warn("reasonCode", f"This notice has no action. If it needs one, send it again. {_GIVE_ACTION}")
        return values | {"patient_id": patient_in(body), "kind": "result", "findings": findings, "action": action}
    if action:
        raise body.malformed(
            "about", f"Required, since a result notice has at least one finding. {WHAT_COUNTS}", "required"
        )
    body.require("payload", 'Give [{"contentString": TEXT}], or for a result notice, findings in `about`.')
    if body.chart.clinic.clinician:
        why = (
            "This is a plain message, which starts no work. Colleagues act on a result notice, which has findings here."
        )
        body.warn("about", f"{why} {WHAT_COUNTS}")
    patient_id = patient_in(body) if "subject" in body.data else ""
    return values | {"patient_id": patient_id, "subject": subject or text.strip().partition("\n")[0][:60]}
