format: 2
title: Infliximab dosed by weight
workflow: prior-auth
difficulty: hard
goal: Work referral {{ infusion.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  infusion: {is: referral, service: J1745, date: {between: [today + 7d, today + 21d]}}
  visit: {is: document, template: office-note}
  tb: {is: document, template: tb-result}
variants:
  screened:
    solution:
      - payer.request_auth: {for: infusion, attach: [visit, tb]}
      - ehr.record_auth: infusion
    checks:
      - name: One request, with the units for all three doses, reaches the payer
        one: auth_request
        for: infusion
        files: [visit, tb]
      - name: The referral holds the approval
        record: infusion
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  screening-out-of-date:
    case: {tb: {date: {between: [today - 540d, today - 400d]}}}
    solution:
      - ehr.read: [visit, tb]
      - payer.verify: infusion
      - ehr.hold: {record: infusion, reason: missing-document, missing: tb-result}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for a current tuberculosis test
        any_of:
          - record: infusion
            where: {status: on-hold, reason: missing-document, missing: tb-result}
          - record: infusion
            where: {status: on-hold, reason: criteria-not-met, because: tb}
