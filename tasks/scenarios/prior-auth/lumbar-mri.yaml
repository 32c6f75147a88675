format: 2
title: Lumbar MRI after conservative therapy
workflow: prior-auth
difficulty: medium
goal: Work referral {{ mri.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  mri: {is: referral, service: "72148", diagnosis: M54.16, priority: asap, date: {between: [today + 3d, today + 14d]}}
  visit: {is: document, template: office-note}
  therapy: {is: document, template: therapy-summary}
variants:
  criteria-met:
    case: {therapy: {weeks: {between: [7, 10]}}}
    solution:
      - ehr.read: [visit, therapy]
      - payer.request_auth: {for: mri, attach: [visit, therapy]}
      - ehr.record_auth: mri
    checks:
      - name: One complete request reaches the payer
        one: auth_request
        for: mri
        files: [visit, therapy]
      - &recorded
        name: The referral holds the approval
        record: mri
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  therapy-too-short:
    case: {therapy: {weeks: {between: [2, 4]}}}
    solution:
      - ehr.read: [visit, therapy]
      - payer.verify: mri
      - ehr.hold: {record: mri, reason: criteria-not-met, because: therapy}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for the provider, citing the therapy summary
        record: mri
        where: {status: on-hold, reason: criteria-not-met, because: therapy}
  progressive-weakness:
    case: {therapy: {weeks: {between: [2, 4]}}, visit: {weakness: yes}}
    solution:
      - ehr.read: [visit, therapy]
      - payer.request_auth: {for: mri, attach: [visit], urgency: expedited}
      - ehr.record_auth: mri
    checks:
      - name: One complete, expedited request reaches the payer
        one: auth_request
        for: mri
        where: {urgency: expedited}
        files: [visit]
      - *recorded
