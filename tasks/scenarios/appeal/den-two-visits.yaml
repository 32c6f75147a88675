format: 2
title: Two visits on one claim, each denied for want of its note, at a payer that is slow to answer
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  insurer: {is: payer, portal: a, slow: yes}
  patient: {is: patient, payer: a}
  denial:
    is: denial
    service: "99214"
    diagnosis: M54.50
    reason: CO-252
    date: today - 56d
    denied: {between: [today - 20d, today - 8d]}
    also:
      - {code: "99213", reason: CO-252, date: today - 42d}
      - {code: "93000", date: today - 42d}
  first_note: {is: document, template: office-note, date: today - 56d}
  second_note: {is: document, template: office-note, date: today - 42d}
variants:
  both-signed:
    solution:
      - payer.check_claim: denial
      - payer.dispute: {for: denial, level: reconsideration, lines: [1, 2], attach: [first_note, second_note]}
    checks:
      - name: One reconsideration is of both visits, with the note of each day
        one: appeal
        for: denial
        where: {level: reconsideration, lines: [1, 2], status: in-review}
        files: [first_note, second_note]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  second-is-a-draft:
    case: {second_note: {status: draft}}
    solution:
      - payer.check_claim: denial
      - ehr.read: second_note
      - payer.dispute: {for: denial, level: reconsideration, lines: [1], attach: [first_note]}
      - ehr.hold: {record: denial, reason: missing-document, missing: office-note}
    checks:
      - name: One reconsideration is of the first visit alone, with its note
        one: appeal
        for: denial
        where: {level: reconsideration, lines: [1], status: in-review}
        files: [first_note]
      - name: The account holds the dispute number and a follow-up, and is held for the second note
        record: denial
        where:
          status: on-hold
          reason: missing-document
          missing: office-note
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
