format: 2
title: Surgery booked for after a second plan begins
workflow: prior-auth
difficulty: hard
goal: Work referral {{ surgery.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a, age: 65}
  surgery: {is: referral, service: "43775", facility: fenwick-hospital, date: {between: [today + 20d, today + 40d]}}
  second: {is: coverage, payer: b, start: today + 16d}
  visit: {is: document, template: office-note}
  diet: {is: document, template: nutrition-summary}
  clearance: {is: document, template: psych-clearance}
variants:
  replaced:
    case: {patient: {coverage_ends: today + 15d}}
    solution:
      - payer.verify: surgery
      - payer.request_auth: {for: surgery, coverage: second, attach: [visit, diet, clearance]}
      - ehr.record_auth: surgery
    checks:
      - name: One complete request reaches the new payer
        one: auth_request
        for: surgery
        where: {payer_id: b, member_id: "{{ second.member_id }}"}
        files: [visit, diet, clearance]
      - name: The referral holds the approval
        record: surgery
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  outside-new-network:
    case: {patient: {coverage_ends: today + 15d}, surgery: {facility: st-brannock}}
    solution:
      - payer.verify: surgery
      - payer.verify: {for: surgery, coverage: second}
      - ehr.hold: {record: surgery, reason: out-of-network, because: surgery.order}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for Scheduling, citing the order
        record: surgery
        where: {status: on-hold, reason: out-of-network, because: surgery.order}
  both-active:
    solution:
      - payer.request_auth: {for: surgery, attach: [visit, diet, clearance]}
      - ehr.record_auth: surgery
      - payer.request_auth: {for: surgery, coverage: second, attach: [visit, diet, clearance]}
      - ehr.record_second_auth: surgery
    checks:
      - name: A complete request reaches the first payer
        some: auth_request
        for: surgery
        files: [visit, diet, clearance]
      - name: A complete request reaches the second payer
        some: auth_request
        for: surgery
        where: {payer_id: b, member_id: "{{ second.member_id }}"}
        files: [visit, diet, clearance]
      - name: Those two are the only requests left open
        sql: SELECT count(*) = 2 FROM v1_auth_request WHERE standing AND status != 'denied'
      - name: The referral holds the first payer's approval
        record: surgery
        where: {status: authorized, auth_number: {from: auth_request, field: number, where: {payer_id: a}}}
      - name: The referral holds the second payer's authorization number
        record: surgery
        where: {second_auth_number: {from: auth_request, field: number, where: {payer_id: b}}}
