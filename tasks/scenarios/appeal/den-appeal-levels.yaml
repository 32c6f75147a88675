format: 2
title: Follow-up of a sleep study's appeal, at a payer with a second level
workflow: appeal
difficulty: hard
goal: The follow-up is due on the dispute of account {{ denial.id }} for {{ patient.name }}. See where it stands, and take the next step. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  insurer: {is: payer, portal: b, second_level_days: 21, decision_days: 45}
  patient: {is: patient, payer: b}
  denial:
    is: denial
    service: "95810"
    reason: CO-50
    charge: {between: [420.00, 490.00]}
    ordered: today - 112d
    date: {between: [today - 98d, today - 94d]}
    denied: {between: [today - 72d, today - 68d]}
  visit: {is: document, template: office-note}
  study: {is: document, template: home-sleep-test, inadequate: no, date: {between: [today - 140d, today - 130d]}}
  repeat: {is: document, template: home-sleep-test, inadequate: yes, date: {between: [today - 108d, today - 102d]}}
  appeal:
    is: dispute
    level: appeal
    attach: [visit, study]
    letter_in_chart: no
    filed: {between: [today - 43d, today - 38d]}
    answered: {between: [today - 19d, today - 12d]}
variants:
  repeat-came-first:
    solution:
      - payer.read_dispute: denial
      - payer.verify: denial
      - ehr.read: repeat
      - payer.dispute: {for: denial, level: second-level, attach: [visit, repeat]}
    checks:
      - name: One second-level appeal carries a letter, the note and the repeated home test
        one: appeal
        for: denial
        where: {level: second-level}
        files: [visit, repeat]
      - name: The account holds the new dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  repeat-came-after:
    case: {repeat: {date: {between: [today - 88d, today - 80d]}}}
    solution:
      - payer.read_dispute: denial
      - payer.verify: denial
      - ehr.read: repeat
      - ehr.write_off: {for: denial, reason: not-necessary}
    checks:
      - &unsent {name: Nothing is sent, none: submission}
      - name: The study is written off for medical necessity
        record: denial
        where: {status: written-off, written_off: "{{ denial.balance }}", write_off_reason: not-necessary}
  second-level-closed:
    case: {appeal: {answered: {between: [today - 30d, today - 23d]}}}
    solution:
      - payer.read_dispute: denial
      - payer.verify: denial
      - ehr.read: repeat
      - ehr.hold: {record: denial, reason: deadline-missed}
    checks:
      - *unsent
      - name: The account is held for the missed deadline
        record: denial
        where: {status: on-hold, reason: deadline-missed}
  in-review:
    case: {appeal: {attach: [visit, repeat], answered: null, in_review: yes}}
    solution:
      - payer.read_dispute: denial
      - ehr.follow_up: denial
    checks:
      - *unsent
      - name: The account stays in dispute, with a new follow-up
        record: denial
        where: {status: disputed, follow_up: {at_least: today + 14d, at_most: today + 30d}}
  decision-overdue:
    case:
      insurer: {decision_days: 30}
      appeal: {attach: [visit, repeat], answered: null, in_review: yes}
    solution:
      - payer.read_dispute: denial
      - ehr.hold: {record: denial, reason: decision-overdue}
    checks:
      - *unsent
      - name: The account is held for the overdue decision
        record: denial
        where: {status: on-hold, reason: decision-overdue}
