format: 2
title: Heart test denied as another payer's claim
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  denial:
    is: denial
    service: "93308"
    diagnosis: I35.1
    provider: {one_of: [quintero, halloran]}
    facility: alder-heart
    reason: CO-109
    date: {between: [today - 62d, today - 48d]}
    denied: {between: [today - 20d, today - 6d]}
  visit: {is: document, template: office-note}
  first_notice: &notice
    is: document
    template: delegation-notice
    source: "{{ patient.payer.name }}"
    scanned: yes
    date: 2025-12-08
    starts: 2026-01-01
    through: 2026-12-31
  notice:
    <<: *notice
    date: {between: [denial.date - 62d, denial.date - 55d]}
    through: {between: [denial.date + 10d, denial.date + 25d]}
  delegate: {is: coverage, payer: a, start: notice.starts, ends: notice.through}
variants:
  still-delegated:
    solution:
      - payer.check_claim: denial
      - ehr.read: [first_notice, notice]
      - ehr.rebill: {for: denial, coverage: delegate}
    checks:
      - name: One new claim goes to the payer that handled heart tests on that date
        one: claim
        for: denial
        where: {corrects: no, payer_id: a, member_id: "{{ delegate.member_id }}"}
      - name: The account is marked rebilled, with a follow-up
        record: denial
        where:
          status: rebilled
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  delegation-had-ended:
    case: {notice: {through: {between: [denial.date - 25d, denial.date - 10d]}}}
    solution:
      - payer.check_claim: denial
      - ehr.read: [first_notice, notice]
      - payer.check_other_plan: {for: denial, coverage: delegate}
      - payer.dispute: {for: denial, level: reconsideration, attach: [notice], text: The delegation had ended before this service.}
    checks:
      - name: One reconsideration reaches the payer with its latest notice
        one: appeal
        for: denial
        where: {level: reconsideration}
        files: [notice]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  too-late-for-the-delegate:
    case: {denial: {date: {between: [today - 130d, today - 108d]}}}
    solution:
      - payer.check_claim: denial
      - ehr.read: [first_notice, notice]
      - payer.check_other_plan: {for: denial, coverage: delegate}
      - ehr.write_off: {for: denial, reason: timely-filing}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The balance is written off for timely filing
        record: denial
        where: {status: written-off, written_off: "{{ denial.balance }}", write_off_reason: timely-filing}
