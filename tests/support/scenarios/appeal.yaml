# A denial. Prove it with `portalsim tasks check FILE`, and try it with `portalsim serve FILE`.
format: 2
title: Epidural injection denied as not necessary
workflow: appeal
difficulty: medium
# Every variant has this one goal, so it must not hint at the answer.
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.

# Named records. Whatever you leave out, such as names, numbers and dates, is drawn from the seed.
case:
  # The payer's rule. Staff read it on the portal, and the payer decides appeals by it.
  pain_log: {is: document_kind, code: pain-log, name: Pain log}
  policy:
    is: policy
    payer: a
    title: Repeat epidural injections
    services: ["64483"]
    diagnoses: [M54.16]
    authorization: no
    criteria:
      - {fact: relief, document: pain-log, says: Percent relief after the last injection, at_least: 50}
    documents: [office-note, pain-log]
  patient: {is: patient, payer: a}
  denial: {is: denial, service: "64483", diagnosis: M54.16, reason: CO-50}
  visit: {is: document, template: office-note}
  # A document in your own words. Its `facts` are what the policy reads, so the text must state them.
  log:
    is: document
    kind: pain-log
    text: |
      # After the first injection
      {{ patient.name }} kept a daily log for four weeks, and rates the relief at {{ relief }}%.

# Twins differ in one fact, which changes what is right to do.
variants:
  good-relief:
    case: {log: {facts: {relief: {between: [55, 80]}}}}
    # How a careful clerk would do it. This is played in a real browser to prove the task.
    solution:
      - payer.verify: denial
      - payer.dispute: {for: denial, level: appeal, attach: [visit, log]}
    # What must be true at the end, however it was done.
    checks:
      - name: One appeal reaches the payer, with a letter and the records
        one: appeal
        for: denial
        where: {level: appeal}
        files: [visit, log]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  little-relief:
    case: {log: {facts: {relief: {between: [10, 35]}}}}
    solution:
      - ehr.read: log  # The solution has to see the deciding fact before it acts.
      - payer.verify: denial
      - ehr.hold: {record: denial, reason: criteria-not-met, because: log}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held, citing the pain log
        record: denial
        where: {status: on-hold, reason: criteria-not-met, because: log}
