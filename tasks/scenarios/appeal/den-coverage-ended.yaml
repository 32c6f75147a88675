format: 2
title: Visit denied because coverage had ended
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a, age: 65, coverage_ends: today - 77d}
  denial: {is: denial, service: "99214", reason: PR-27, date: {between: [today - 43d, today - 33d]}}
  visit: {is: document, template: office-note}
  medicare: {is: coverage, payer: b, start: today - 76d, verified: today - 76d, ends: today - 46d}
variants:
  new-coverage:
    case: {medicare: {ends: null}}
    solution:
      - payer.check_claim: denial
      - payer.verify: denial
      - ehr.rebill: {for: denial, coverage: medicare}
    checks:
      - name: One new claim goes to the coverage that was active
        one: claim
        for: denial
        where: {corrects: no, payer_id: b, member_id: "{{ medicare.member_id }}"}
      - name: The account is marked rebilled, with a follow-up
        record: denial
        where:
          status: rebilled
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  uninsured:
    solution:
      - payer.check_claim: denial
      - payer.verify: denial
      - payer.check_other_plan: {for: denial, coverage: medicare}
      - ehr.bill_patient: denial
    checks:
      - name: Nothing is sent
        none: submission
      - name: The balance is moved to the patient
        record: denial
        where: {status: billed-patient, billed_patient: "{{ denial.balance }}"}
  reinstated:
    case: {patient: {coverage_ends: null}}
    solution:
      - payer.verify: denial
      - payer.dispute: {for: denial, level: reconsideration, text: Your portal now shows coverage on the date of service.}
    checks:
      - name: One reconsideration reaches the payer
        one: appeal
        for: denial
        where: {level: reconsideration}
        files: []
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
