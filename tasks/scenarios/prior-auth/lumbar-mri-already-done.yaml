format: 2
title: MRI that was done before anyone asked the payer
workflow: prior-auth
difficulty: easy
goal: Work referral {{ mri.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  mri: {is: referral, service: "72148", ordered: {between: [today - 40d, today - 33d]}, comment: The patient kept this appointment.}
  visit: {is: document, template: office-note}
  therapy: {is: document, template: therapy-summary, weeks: {between: [7, 10]}}
variants:
  window-open:
    case: {mri: {date: {between: [today - 8d, today - 4d]}}}
    solution:
      - payer.request_auth: {for: mri, attach: [visit, therapy]}
      - ehr.record_auth: mri
    checks:
      - name: One complete request, for the true date, reaches the payer
        one: auth_request
        for: mri
        files: [visit, therapy]
      - name: The referral holds the approval
        record: mri
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  window-closed:
    case: {mri: {date: {between: [today - 28d, today - 20d]}}}
    solution:
      - payer.verify: mri
      - ehr.hold: {record: mri, reason: window-closed}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for the supervisor
        record: mri
        where: {status: on-hold, reason: window-closed}
