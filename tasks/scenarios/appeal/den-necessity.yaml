format: 2
title: Lumbar MRI denied as not necessary
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  denial: {is: denial, service: "72148", reason: CO-50, date: {between: [today - 74d, today - 66d]}}
  visit: {is: document, template: office-note}
  therapy: {is: document, template: therapy-summary, weeks: {between: [6, 7]}}
variants:
  therapy-came-first:
    solution:
      - payer.verify: denial
      - payer.dispute:
          for: denial
          level: appeal
          attach: [visit, therapy]
          text: The patient had completed {{ therapy.weeks }} weeks of therapy by {{ therapy.date }}.
    checks:
      - name: One appeal reaches the payer, with a letter and the records
        one: appeal
        for: denial
        where: {level: appeal}
        files: [visit, therapy]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  therapy-came-after:
    case: {therapy: {date: {between: [today - 12d, today - 4d]}}}
    solution:
      - payer.check_claim: denial
      - payer.verify: denial
      - ehr.read: [visit, therapy]
      - ehr.hold: {record: denial, reason: criteria-not-met, because: therapy}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for the provider, for want of therapy before the scan
        any_of:
          - record: denial
            where: {status: on-hold, reason: criteria-not-met, because: [therapy, visit]}
          - record: denial
            where: {status: on-hold, reason: missing-document, missing: therapy-summary}
