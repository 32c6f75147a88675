format: 2
title: Toxin injections denied for more units than were approved
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  denial: {is: denial, service: J0585, reason: CO-198, authorized: no, denied: {between: [today - 57d, today - 46d]}}
  visit: {is: document, template: office-note, preventives: 2}
  diary: {is: document, template: headache-diary, headache_days: {between: [17, 22]}}
  procedure:
    is: document
    title: Injection record
    date: denial.date
    text: |
      Drug:: OnabotulinumtoxinA
      Given:: {{ denial.units }} units, at 31 sites of the head and neck

      The skin was cleaned, and 5 units were injected at each site. There was no bleeding, and the patient left well.
  auth: {is: authorization, ehr: recorded, on_claim: yes}
variants:
  all-units-approved:
    solution:
      - payer.check_claim: denial
      - payer.read_case: auth
      - payer.dispute: {for: denial, level: reconsideration, attach: [auth.letter], text: You approved all of the units billed.}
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
  fewer-units-approved:
    case: {auth: {units: {one_of: [75, 100]}}}
    solution:
      - payer.check_claim: denial
      - payer.read_case: auth
      - ehr.read: procedure
      - ehr.hold: {record: denial, reason: over-limit}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for the supervisor, as too large to write off
        record: denial
        where: {status: on-hold, reason: over-limit}
  too-late-to-dispute:
    case: {denial: {denied: {between: [today - 82d, today - 71d]}}}
    solution:
      - payer.check_claim: denial
      - payer.read_case: auth
      - ehr.hold: {record: denial, reason: deadline-missed}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for the supervisor, as past its deadline
        record: denial
        where: {status: on-hold, reason: deadline-missed}
