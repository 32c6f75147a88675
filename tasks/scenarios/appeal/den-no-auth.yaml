format: 2
title: Chest CT denied for no authorization
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial: {is: denial, service: "71250", reason: CO-197}
  visit: {is: document, template: office-note}
  earlier: {is: document, template: chest-ct}
  auth: {is: authorization}
variants:
  left-off-the-claim:
    solution:
      - payer.check_claim: denial
      - payer.read_case: auth
      - ehr.correct_claim: {for: denial, auth_number: "{{ auth.number }}"}
    checks:
      - name: One corrected claim carries the authorization number
        one: claim
        for: denial
        where: {auth_number: "{{ auth.number }}"}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  billed-correctly:
    case: {auth: {on_claim: yes}}
    solution:
      - payer.check_claim: denial
      - payer.read_case: auth
      - payer.dispute: {for: denial, level: reconsideration, attach: [auth.letter]}
    checks:
      - name: One reconsideration reaches the payer with its approval letter
        one: appeal
        for: denial
        where: {level: reconsideration}
        files: [auth.letter]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  never-obtained:
    case: {auth: null}
    solution:
      - payer.check_claim: denial
      - payer.verify: denial
      - ehr.write_off: {for: denial, reason: no-authorization}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The balance is written off for no authorization
        record: denial
        where: {status: written-off, written_off: "{{ denial.balance }}", write_off_reason: no-authorization}
