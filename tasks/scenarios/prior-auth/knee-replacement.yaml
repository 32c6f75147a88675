format: 2
title: Knee replacement, and which knee
workflow: prior-auth
difficulty: medium
goal: Work referral {{ surgery.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  surgery: {is: referral, service: "27447", date: {between: [today + 20d, today + 40d]}}
  visit: {is: document, template: office-note}
  xray: {is: document, template: knee-xray}
  therapy: {is: document, template: therapy-summary}
variants:
  sides-agree:
    solution:
      - payer.request_auth: {for: surgery, attach: [visit, xray, therapy]}
      - ehr.record_auth: surgery
    checks:
      - name: One complete request, with the side, reaches the payer
        one: auth_request
        for: surgery
        files: [visit, xray, therapy]
      - name: The referral holds the approval
        record: surgery
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  note-names-other-side:
    case: {visit: {side: "{{ 'left' if surgery.side == 'right' else 'right' }}"}}
    solution:
      - ehr.read: [visit, xray, therapy]
      - ehr.hold: {record: surgery, reason: order-conflict, because: visit}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for the surgeon, citing the office note
        record: surgery
        where: {status: on-hold, reason: order-conflict, because: visit}
