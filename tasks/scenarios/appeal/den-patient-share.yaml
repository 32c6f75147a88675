format: 2
title: Excluded acupuncture, and coinsurance on a visit
workflow: appeal
difficulty: easy
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a, age: {between: [66, 72]}}
  denial:
    is: denial
    service: "97810"
    diagnosis: M54.50
    provider: {one_of: [whitlock, farrokhzad]}
    reason: PR-204
    also: [{code: "99213", modifier: "25", reason: PR-2}]
  visit: {is: document, template: office-note}
  second: {is: coverage, payer: b}
variants:
  second-plan-active:
    solution:
      - payer.check_claim: denial
      - ehr.rebill: {for: denial, coverage: second}
    checks:
      - name: One new claim goes to the second plan
        one: claim
        for: denial
        where: {corrects: no, payer_id: b, member_id: "{{ second.member_id }}"}
      - name: The account is marked rebilled, with a follow-up
        record: denial
        where:
          status: rebilled
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  second-plan-ended:
    case: {second: {ends: {between: [denial.date - 60d, denial.date - 20d]}}}
    solution:
      - payer.check_claim: denial
      - payer.check_other_plan: {for: denial, coverage: second}
      - ehr.bill_patient: denial
    checks:
      - name: Nothing is sent
        none: submission
      - name: The excluded service and the coinsurance are moved to the patient
        record: denial
        where: {status: billed-patient, billed_patient: "{{ denial.balance }}"}
