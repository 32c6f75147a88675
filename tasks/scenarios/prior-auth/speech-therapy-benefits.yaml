format: 2
title: Speech therapy for a child on Medicaid
workflow: prior-auth
difficulty: medium
goal: Work referral {{ therapy.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: c}
  therapy: {is: referral, service: "92507", date: {between: [today + 8d, today + 24d]}}
  visit: {is: document, template: office-note}
  limit: {is: visit_limit, name: Speech therapy, services: ["92507"], allowed: 30, used: {between: [10, 17]}}
  on_file: {is: other_insurance, ends: {between: [today - 60d, today - 10d]}}
variants:
  visits-left:
    solution:
      - payer.request_auth: {for: therapy, attach: [visit]}
      - ehr.record_auth: therapy
    checks:
      - name: One complete request reaches the payer
        one: auth_request
        for: therapy
        files: [visit]
      - name: The referral holds the approval
        record: therapy
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  visits-used-up:
    case: {limit: {used: 30}}
    solution:
      - payer.verify: therapy
      - ehr.hold: {record: therapy, reason: benefit-used-up, because: patient.coverage}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for the provider, citing the coverage
        record: therapy
        where: {status: on-hold, reason: benefit-used-up, because: [patient.coverage, patient.insurance_card]}
  other-plan-in-force:
    case: {on_file: {ends: {between: [today + 80d, today + 105d]}}}
    solution:
      - payer.verify: therapy
      - ehr.hold: {record: therapy, reason: other-insurance, because: patient.coverage}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for Registration, citing the coverage
        record: therapy
        where: {status: on-hold, reason: other-insurance, because: [patient.coverage, patient.insurance_card]}
