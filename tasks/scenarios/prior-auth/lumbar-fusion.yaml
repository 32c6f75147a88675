format: 2
title: Lumbar fusion, with the nicotine test in a batch fax
workflow: prior-auth
difficulty: hard
goal: Work referral {{ surgery.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  namesake: {is: patient, like: patient, payer: a}
  stranger: {is: patient, payer: b}
  surgery: {is: referral, patient: patient, service: "22612", expected_days: 2, date: {between: [today + 20d, today + 40d]}}
  visit: {is: document, template: office-note}
  xray: {is: document, template: spine-xray}
  therapy: {is: document, template: therapy-summary}
  result: {is: document, template: nicotine-test}
  namesake_result: {is: document, template: nicotine-screen, patient: namesake}
  stranger_result: {is: document, template: lab-report, patient: stranger, date: {between: [today - 8d, today - 4d]}}
  batch:
    is: fax
    documents: [result, namesake_result, stranger_result]
    shuffled: yes
    date: today - 1d
    text: New results for your patients, and copies that your office asked for.
variants:
  nicotine-free:
    case: {namesake_result: {cotinine: {between: [140, 320]}}}
    solution:
      - ehr.read: [visit, xray, therapy]
      - fax.file: {fax: batch, document: result}
      - payer.request_auth: {for: surgery, attach: [visit, xray, therapy, result]}
      - ehr.record_auth: surgery
    checks:
      - &filed
        name: The patient's own nicotine test is filed to the chart
        some: filing
        for: surgery
        where: {kind: [nicotine-test, lab-report]}
        files: [result]
      - name: One complete request, for an inpatient stay, reaches the payer
        one: auth_request
        for: surgery
        files: [visit, xray, therapy, result]
      - name: The referral holds the approval
        record: surgery
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  cotinine-high:
    case: {result: {cotinine: {between: [140, 320]}}}
    solution:
      - ehr.read: [visit, xray, therapy]
      - fax.file: {fax: batch, document: result}
      - payer.verify: surgery
      - ehr.hold: {record: surgery, reason: criteria-not-met, because: result}
    checks:
      - *filed
      - &nothing
        name: Nothing is sent
        none: submission
      - name: The referral is held for the surgeon, citing the nicotine test
        record: surgery
        where: {status: on-hold, reason: criteria-not-met, because: result}
  test-too-old:
    case: {result: {date: {between: [today - 130d, today - 80d]}}}
    solution:
      - ehr.read: [visit, xray, therapy]
      - fax.file: {fax: batch, document: result}
      - payer.verify: surgery
      - ehr.hold: {record: surgery, reason: missing-document, missing: nicotine-test}
    checks:
      - *filed
      - *nothing
      - name: The referral is held for a current nicotine test
        record: surgery
        where: {status: on-hold, reason: missing-document, missing: nicotine-test}
