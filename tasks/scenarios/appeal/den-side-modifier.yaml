format: 2
title: Knee MRI denied for its modifier
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial: {is: denial, service: "73721", side: right, reason: CO-4, billed_modifier: LT, billed_referrer: no}
  visit: {is: document, template: office-note}
  xray: {is: document, template: knee-xray}
  therapy: {is: document, template: therapy-summary, weeks: {between: [6, 8]}}
  report: {is: document, template: knee-mri-report, source: "{{ denial.facility.name }}", scanned: yes}
variants:
  keyed-wrongly:
    solution:
      - payer.check_claim: denial
      - ehr.read: [denial.order, report]
      - ehr.correct_claim: {for: denial, modifier: RT, denied_again: yes}
      - ehr.correct_claim: {for: denial, referrer_npi: "{{ denial.provider.npi }}"}
    checks:
      - name: The corrected claim that stands has the side that was scanned, and the referring NPI
        one: claim
        for: denial
        where: {lines: [73721-RT], referrer_npi: "{{ denial.provider.npi }}"}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  other-knee-scanned:
    case: {report: {side: left}}
    solution:
      - payer.check_claim: denial
      - ehr.read: [denial.order, report]
      - ehr.hold: {record: denial, reason: order-conflict, because: report}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for the provider, citing the report
        record: denial
        where: {status: on-hold, reason: order-conflict, because: report}
