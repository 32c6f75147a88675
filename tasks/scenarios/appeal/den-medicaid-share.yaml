format: 2
title: Deductible left to a child who also has Medicaid
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a, age: {between: [2, 6]}}
  denial: {is: denial, service: "99214", reason: PR-1}
  visit: {is: document, template: office-note}
  medicaid: {is: coverage, payer: c}
variants:
  eligible-that-month:
    case: {medicaid: {lapsed: denial.date - 31d}}
    solution:
      - payer.check_claim: denial
      - ehr.rebill: {for: denial, coverage: medicaid}
    checks:
      - name: One new claim goes to Medicaid
        one: claim
        for: denial
        where: {corrects: no, payer_id: c, member_id: "{{ medicaid.member_id }}"}
      - name: The account is marked rebilled, with a follow-up
        record: denial
        where:
          status: rebilled
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  lapsed-that-month:
    case: {medicaid: {lapsed: denial.date}}
    solution:
      - payer.check_claim: denial
      - payer.check_other_plan: {for: denial, coverage: medicaid}
      - ehr.bill_patient: denial
    checks:
      - name: Nothing is sent
        none: submission
      - name: The deductible is moved to the guarantor
        record: denial
        where: {status: billed-patient, billed_patient: "{{ denial.balance }}"}
