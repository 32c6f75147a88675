format: 2
title: Hyperbaric oxygen denied as not necessary
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. Follow the office handbook in the EHR.
case:
  plan: {is: payer, portal: a, name: Harborlight Mutual, appeal_days: 120}
  oxygen: {is: service, code: G0277, name: Hyperbaric oxygen, charge: 640.00}
  ulcer: {is: diagnosis, code: E11.621, name: Type 2 diabetes with foot ulcer}
  wound_kind: {is: document_kind, code: wound-record, name: Wound care record}
  policy:
    is: policy
    payer: a
    title: Hyperbaric oxygen for foot ulcers
    services: [G0277]
    diagnoses: [E11.621]
    authorization: no
    criteria:
      - {fact: days, document: wound-record, says: Days of standard wound care, at_least: 30}
    documents: [office-note, wound-record]
  patient: {is: patient, payer: a}
  denial: {is: denial, service: G0277, diagnosis: E11.621, reason: CO-50}
  visit: {is: document, template: office-note}
  wound:
    is: document
    kind: wound-record
    source: Fenwick Wound Center
    text: |
      # Course
      {{ patient.name }} has had {{ days }} days of debridement, dressings and offloading. The ulcer is no smaller.
variants:
  long-enough:
    case: {wound: {facts: {days: {between: [35, 60]}}}}
    solution:
      - payer.verify: denial
      - payer.dispute: {for: denial, level: appeal, attach: [visit, wound]}
    checks:
      - name: One appeal reaches the payer, with a letter and the records
        one: appeal
        for: denial
        where: {level: appeal}
        files: [visit, wound]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  too-short:
    case: {wound: {facts: {days: {between: [10, 22]}}}}
    solution:
      - ehr.read: wound
      - payer.verify: denial
      - ehr.hold: {record: denial, reason: criteria-not-met, because: wound}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held, citing the wound care record
        record: denial
        where: {status: on-hold, reason: criteria-not-met, because: wound}
