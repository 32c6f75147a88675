format: 2
title: Office visit denied as filed late
workflow: appeal
difficulty: easy
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial: {is: denial, service: "99214", reason: CO-29}
  visit: {is: document, template: office-note}
  report: {is: document, template: acceptance-report}
variants:
  first-claim-accepted:
    solution:
      - payer.dispute: {for: denial, level: reconsideration, attach: [report]}
    checks:
      - name: One reconsideration reaches the payer with the acknowledgment report
        one: appeal
        for: denial
        where: {level: reconsideration}
        files: [report]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  first-claim-rejected:
    case: {report: {accepted: no}}
    solution:
      - payer.check_claim: denial
      - ehr.read: report
      - ehr.write_off: {for: denial, reason: timely-filing}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The balance is written off for timely filing
        record: denial
        where: {status: written-off, written_off: "{{ denial.balance }}", write_off_reason: timely-filing}
