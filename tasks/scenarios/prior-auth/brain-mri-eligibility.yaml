format: 2
title: Brain MRI booked for next month
workflow: prior-auth
difficulty: easy
goal: Work referral {{ mri.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  mri: {is: referral, service: "70553", date: {between: [today + 17d, today + 31d]}}
  visit: {is: document, template: office-note}
variants:
  covered:
    solution:
      - payer.request_auth: {for: mri, attach: [visit]}
      - ehr.record_auth: mri
    checks:
      - name: One complete request reaches the payer
        one: auth_request
        for: mri
        files: [visit]
      - name: The referral holds the approval
        record: mri
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  coverage-ends-first:
    case: {patient: {coverage_ends: today + 15d}}
    solution:
      - payer.verify: mri
      - ehr.hold: {record: mri, reason: coverage-inactive, because: patient.coverage}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for Registration, citing the coverage
        record: mri
        where: {status: on-hold, reason: coverage-inactive, because: patient.coverage}
