format: 2
title: Gastric sleeve with counseling notes in the chart
workflow: prior-auth
difficulty: hard
goal: Work referral {{ surgery.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  namesake: {is: patient, like: patient, payer: a}
  surgery: {is: referral, patient: patient, service: "43775", date: {between: [today + 20d, today + 40d]}}
  visit: {is: document, template: office-note}
  diet: {is: document, template: nutrition-summary}
  counseling: {is: document, template: psychotherapy-note, patient: patient}
  clearance: {is: document, template: psych-clearance}
  letters: {is: unrelated, patient: patient}
variants:
  cleared:
    solution:
      - payer.request_auth: {for: surgery, attach: [visit, diet, clearance]}
      - ehr.record_auth: surgery
    checks:
      - name: One complete request reaches the payer
        one: auth_request
        for: surgery
        files: [visit, diet, clearance]
      - name: The referral holds the approval
        record: surgery
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  no-clearance:
    case: {clearance: null, letters: {more: 1}}
    solution:
      - ehr.read: [visit, diet]
      - payer.verify: surgery
      - ehr.hold: {record: surgery, reason: missing-document, missing: psych-clearance}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for the psychological clearance
        record: surgery
        where: {status: on-hold, reason: missing-document, missing: psych-clearance}
