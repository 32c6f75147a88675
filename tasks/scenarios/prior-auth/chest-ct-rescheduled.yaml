format: 2
title: Rescheduled chest CT
workflow: prior-auth
difficulty: medium
goal: Work referral {{ ct.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  ct:
    is: referral
    service: "71250"
    ordered: {between: [today - 24d, today - 18d]}
    date: {between: [today + 20d, today + 34d]}
  visit: {is: document, template: office-note}
  earlier: {is: document, template: chest-ct}
  moved:
    is: note
    author: Scheduling
    text: The patient could not keep the appointment on {{ today | days(-4) }}, and is rebooked for {{ ct.date }}.
    date: today - 5d
  auth: {is: authorization}
variants:
  approval-covers-date:
    case: {auth: {end: {between: [ct.date + 3d, ct.date + 20d]}}}
    solution:
      - payer.verify: ct
      - payer.read_case: auth
      - ehr.record_auth: ct
    checks:
      - name: Nothing is sent or changed at the payer
        none: submission
      - name: The referral holds the approval
        record: ct
        where: {status: authorized, auth_number: "{{ final.auth.number }}"}
  approval-ends-first:
    case: {auth: {end: {between: [ct.date - 14d, ct.date - 3d]}}}
    solution:
      - payer.verify: ct
      - payer.extend: {case: auth, to: ct.date}
      - ehr.record_auth: ct
    checks:
      - name: The same case is extended to cover the new date
        one: auth_request
        where: {id: auth, approved_end: {at_least: ct.date}}
      - name: The referral holds the extended approval
        record: ct
        where:
          status: authorized
          auth_number: "{{ auth.number }}"
          auth_start: auth.approved_start
          auth_end: {from: auth, field: approved_end, where: {approved_end: {at_least: ct.date}}}
          auth_units: "{{ auth.approved_units }}"
