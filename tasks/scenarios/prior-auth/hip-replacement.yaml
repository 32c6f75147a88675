format: 2
title: Inpatient hip replacement
workflow: prior-auth
difficulty: easy
goal: Work referral {{ surgery.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  surgery: {is: referral, service: "27130", date: {between: [today + 20d, today + 40d]}}
  visit: {is: document, template: office-note}
  xray: {is: document, template: hip-xray}
variants:
  order-signed:
    solution:
      - payer.request_auth: {for: surgery, attach: [visit, xray]}
      - ehr.record_auth: surgery
    checks:
      - name: One complete request, for an inpatient stay, reaches the payer
        one: auth_request
        for: surgery
        files: [visit, xray]
      - name: The referral holds the approval
        record: surgery
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  order-in-draft:
    case: {surgery: {signed: no}}
    solution:
      - payer.verify: surgery
      - ehr.hold: {record: surgery, reason: order-unsigned, because: surgery.order}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for the surgeon, citing the order
        record: surgery
        where: {status: on-hold, reason: order-unsigned, because: surgery.order}
