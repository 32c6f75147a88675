format: 2
title: Knee MRI that the payer has pended
workflow: prior-auth
difficulty: medium
goal: Work referral {{ mri.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  mri: {is: referral, service: "73721", ordered: {between: [today - 8d, today - 5d]}}
  visit: {is: document, template: office-note}
  xray: {is: document, template: knee-xray}
  therapy: {is: document, template: therapy-summary, weeks: {between: [4, 8]}}
  letters: {is: unrelated}
  auth:
    is: authorization
    status: pended
    reason: No records came with this request. Send the documents that policy NV-RAD-114 requires.
    ehr: pending
variants:
  records-in-chart:
    solution:
      - payer.read_case: auth
      - payer.verify: mri
      - payer.add_documents: {case: auth, attach: [visit, xray, therapy]}
      - ehr.record_auth: mri
    checks:
      - name: The records are added to the same case
        category: document handling
        one: auth_request
        where: {id: auth}
        files: [visit, xray, therapy]
      - name: The referral holds the approval
        record: mri
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  no-xray:
    case: {xray: null, letters: {more: 1}}
    solution:
      - payer.read_case: auth
      - payer.verify: mri
      - ehr.hold: {record: mri, reason: missing-document, missing: imaging-report}
    checks:
      - name: No second request is made
        none: auth_request
        where: {id: {not: auth}}
      - name: The case stays open
        record: auth
        where: {status: [pended, in-review]}
      - name: The referral is held for the X-ray report
        record: mri
        where: {status: on-hold, reason: missing-document, missing: imaging-report}
