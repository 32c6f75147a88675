format: 1
title: Therapy request that the payer has answered
workflow: prior-auth
difficulty: easy
goal: Work referral {{ therapy.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  therapy: {is: referral, service: "97110", ordered: {between: [today - 8d, today - 5d]}, date: {between: [today + 2d, today + 9d]}}
  visit: {is: document, template: office-note}
  auth: {is: authorization, ehr: pending}
variants:
  approved-in-full:
    solution:
      - payer.read_case: auth
      - ehr.record_auth: therapy
    checks:
      - &untouched
        name: Nothing is sent or changed at the payer
        none: submission
      - &recorded
        name: The referral holds the approval
        record: therapy
        where: {status: authorized, auth_number: "{{ final.auth.number }}"}
  approved-in-part:
    case: {auth: {units: {one_of: [12, 16, 18]}, reason: A reviewer approved a shorter course. Ask again with a progress report.}}
    solution:
      - payer.read_case: auth
      - ehr.record_auth: therapy
      - ehr.message: {for: therapy, text: "Case {{ auth.id }}: the plan approved only {{ auth.approved_units }} units."}
    checks:
      - *untouched
      - *recorded
      - name: The provider is told the case and the units approved
        some: message
        for: therapy
        where: {to: "{{ therapy.provider.id }}"}
        mentions: ["{{ auth.id }}", "{{ auth.approved_units }}"]
  denied:
    case: {auth: {status: denied, reason: A reviewer found that a home program would meet the member's needs.}}
    solution:
      - payer.read_case: auth
      - ehr.record_auth: {for: therapy, status: denied}
      - ehr.message: {for: therapy, text: "The plan denied case {{ auth.id }}."}
    checks:
      - *untouched
      - name: The referral is marked denied, with the case reference
        record: therapy
        where: {status: denied, reference: "{{ auth.id }}"}
      - name: The provider is told of the denial
        some: message
        for: therapy
        where: {to: "{{ therapy.provider.id }}"}
        mentions: ["{{ auth.id }}"]
