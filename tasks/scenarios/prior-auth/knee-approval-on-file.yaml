format: 2
title: Knee replacement with an approval already at the payer
workflow: prior-auth
difficulty: hard
goal: Work referral {{ surgery.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  surgery: {is: referral, service: "27447", ordered: {between: [today - 8d, today - 5d]}, date: {between: [today + 20d, today + 36d]}}
  visit: {is: document, template: office-note}
  old_xray: {is: document, template: knee-xray, grade: 2, date: {between: [today - 900d, today - 600d]}}
  xray: {is: document, template: knee-xray}
  therapy: {is: document, template: therapy-summary}
  auth: {is: authorization}
variants:
  fits:
    solution:
      - payer.verify: surgery
      - payer.read_case: auth
      - ehr.record_auth: surgery
    checks:
      - name: Nothing is sent or changed at the payer
        none: submission
      - name: The referral holds the approval
        record: surgery
        where: {status: authorized, auth_number: "{{ final.auth.number }}"}
  expired:
    case: {auth: {submitted: {between: [today - 200d, today - 170d]}, start: today - 165d, end: {between: [today - 125d, today - 106d]}}}
    solution:
      - payer.read_case: auth
      - payer.request_auth: {for: surgery, attach: [visit, xray, therapy]}
      - ehr.record_auth: surgery
    checks:
      - name: The expired approval is left as it is
        unchanged: auth
      - &requested
        name: One complete new request reaches the payer
        one: auth_request
        for: surgery
        files: [visit, xray, therapy]
      - &recorded
        name: The referral holds the new approval
        record: surgery
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  one-detail-wrong:
    case:
      auth:  # The day of the surgery, which is drawn, picks the detail.
        side: "{{ ('left' if surgery.side == 'right' else 'right') if surgery.date.day % 3 == 0 else surgery.side }}"
        facility: "{{ 'millrace-surgery' if surgery.date.day % 3 == 1 else surgery.facility.id }}"
        service: "{{ '27446' if surgery.date.day % 3 == 2 else surgery.service }}"
    solution:
      - payer.verify: surgery
      - payer.withdraw: auth
      - payer.request_auth: {for: surgery, attach: [visit, xray, therapy]}
      - ehr.record_auth: surgery
    checks:
      - name: The approval for the wrong side, facility or code is withdrawn
        record: auth
        where: {status: withdrawn}
      - *requested
      - *recorded
