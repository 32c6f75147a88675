format: 2
title: Shoulder MRI, and which body part
workflow: prior-auth
difficulty: medium
goal: Work referral {{ mri.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b, plan: senior-classic}
  mri: {is: referral, service: "73221", date: {between: [today + 7d, today + 28d]}}
  visit: {is: document, template: office-note}
  xray: {is: document, template: shoulder-xray}
variants:
  cuff-tear:
    solution:
      - payer.request_auth: {for: mri, attach: [visit, xray]}
      - ehr.record_auth: mri
    checks:
      - name: One complete request, with the side, reaches the payer
        one: auth_request
        for: mri
        files: [visit, xray]
      - name: The referral holds the approval
        record: mri
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  note-plans-neck-scan:
    case: {visit: {cuff_weakness: no}}
    solution:
      - ehr.read: [visit, xray]
      - payer.verify: mri
      - ehr.hold: {record: mri, reason: order-conflict, because: visit}
    checks:
      - &nothing
        name: Nothing is sent
        none: submission
      - name: The referral is held for the provider, citing the office note
        record: mri
        where: {status: on-hold, reason: order-conflict, because: visit}
  plan-exempts:
    case: {patient: {plan: senior-plus}}
    solution:
      - ehr.read: [visit, xray]
      - payer.verify: mri
      - ehr.record_auth: {for: mri, status: not-required}
    checks:
      - *nothing
      - name: The referral needs no authorization, and holds the reference of the look-up
        category: information retrieval
        record: mri
        where:
          status: not-required
          reference: {from: inquiry, where: {service: "73221", answer: not-required}}
