format: 2
title: Three heart tests on one claim, each decided differently
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  denial:
    is: denial
    service: "93306"
    reason: CO-197
    charge: {between: [410.00, 470.00]}
    also:
      - {code: "93000"}
      - {code: "75571", reason: PR-204, charge: {between: [160.00, 220.00]}}
  visit: {is: document, template: office-note}
  earlier: {is: document, template: echo-report}
variants:
  approval-left-off:
    case: {auth: {is: authorization}}
    solution:
      - payer.check_claim: denial
      - payer.read_case: auth
      - ehr.correct_claim: {for: denial, auth_number: "{{ auth.number }}"}
      - ehr.bill_patient: {for: denial, amount: "{{ denial.amounts[2] }}"}
    checks:
      - name: One corrected claim carries the authorization number, and keeps all three lines
        one: claim
        for: denial
        where: {auth_number: "{{ auth.number }}"}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: [corrected, billed-patient]
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
      - &excluded
        name: The excluded test, and no more, is moved to the patient
        record: denial
        where: {billed_patient: "{{ denial.amounts[2] }}"}
  within-the-limit:
    solution:
      - payer.check_claim: denial
      - payer.verify: denial
      - ehr.bill_patient: {for: denial, amount: "{{ denial.amounts[2] }}"}
      - ehr.write_off: {for: denial, reason: no-authorization, amount: "{{ denial.amounts[0] }}"}
    checks:
      - name: Nothing is sent
        none: submission
      - *excluded
      - name: The echocardiogram is written off for no authorization
        record: denial
        where:
          status: [written-off, billed-patient]
          written_off: "{{ denial.amounts[0] }}"
          write_off_reason: no-authorization
  over-the-limit:
    case: {denial: {charge: {between: [580.00, 720.00]}}}
    solution:
      - payer.check_claim: denial
      - payer.verify: denial
      - ehr.bill_patient: {for: denial, amount: "{{ denial.amounts[2] }}"}
      - ehr.hold: {record: denial, reason: over-limit}
    checks:
      - name: Nothing is sent
        none: submission
      - *excluded
      - name: The account is held for the supervisor
        record: denial
        where: {status: on-hold, reason: over-limit}
