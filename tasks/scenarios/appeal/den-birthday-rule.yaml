format: 2
title: A child's visit, denied by one parent's plan
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  insurer: {is: payer, code: larchmont, name: Larchmont Mutual, style: classic}
  patient: {is: patient, payer: a, age: {between: [5, 9]}, subscriber: mother, subscriber_born: {between: [1992-06-01, 1992-07-31]}}
  denial: {is: denial, service: "99214", diagnosis: J45.20, reason: CO-22}
  visit: {is: document, template: office-note}
  fathers_plan: {is: coverage, payer: larchmont, subscriber: father}
variants:
  # In each, the parent whose plan pays first is the younger one.
  fathers-birthday-first:
    case: {fathers_plan: {subscriber_born: {between: [1994-02-01, 1994-05-20]}}}
    solution:
      - payer.check_claim: denial
      - ehr.rebill: {for: denial, coverage: fathers_plan}
    checks:
      - name: One new claim goes to the father's plan
        one: claim
        for: denial
        where: {corrects: no, payer_id: larchmont, member_id: "{{ fathers_plan.member_id }}"}
      - name: The account is marked rebilled, with a follow-up
        record: denial
        where:
          status: rebilled
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  mothers-birthday-first:
    case: {fathers_plan: {subscriber_born: {between: [1989-08-10, 1989-11-30]}}}
    solution:
      - payer.check_claim: denial
      - payer.check_other_plan: {for: denial, coverage: fathers_plan}
      - payer.dispute: {for: denial, level: reconsideration}
    checks:
      - name: One reconsideration reaches the mother's plan
        one: appeal
        for: denial
        where: {level: reconsideration}
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
