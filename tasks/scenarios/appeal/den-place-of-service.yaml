format: 2
title: Echocardiogram denied for its place of service
workflow: appeal
difficulty: easy
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  denial:
    is: denial
    service: "93308"
    diagnosis: I35.1
    provider: {one_of: [quintero, halloran]}
    facility: {one_of: [alder-heart, fenwick-heart]}
    reason: CO-5
    also_paid: ["93000"]
    denied: {between: [today - 35d, today - 14d]}
  visit: {is: document, template: office-note}
variants:
  still-denied:
    solution:
      - payer.check_claim: denial
      - ehr.correct_claim: {for: denial, place: "{{ denial.place }}"}
    checks:
      - name: One corrected claim has the referral's place of service, and keeps the paid line
        one: claim
        for: denial
        where: {place: "{{ denial.place }}"}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  already-reprocessed:
    case: {denial: {reprocessed: yes}}
    solution:
      - payer.read_claim: {for: denial, claim: denial.later_claim}
      - ehr.no_action: {for: denial, reference: "{{ denial.later_claim.id }}"}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account needs no action, and holds the number of the claim that was paid
        record: denial
        where: {status: no-action, reference: "{{ denial.later_claim.id }}"}
  too-late:
    case: {denial: {denied: {between: [today - 120d, today - 100d]}}}
    solution:
      - payer.check_claim: denial
      - ehr.hold: {record: denial, reason: deadline-missed}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for the supervisor
        record: denial
        where: {status: on-hold, reason: deadline-missed}
