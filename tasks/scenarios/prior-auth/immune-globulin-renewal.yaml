format: 2
title: Renewal of immune globulin, dosed by weight
workflow: prior-auth
difficulty: hard
goal: Work referral {{ renewal.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  renewal:
    is: referral
    service: J1569
    facility: fenwick-infusion
    ordered: {between: [today - 5d, today - 1d]}
    date: {between: [today + 10d, today + 14d]}
    dose: 1 g/kg by vein every 3 weeks (three doses)
    units: "{{ 30 * ((patient.weight + 6 + 4) // 5) }}"  # The patient has gained 6 kg since the office visit.
  earlier:
    is: referral
    service: J1569
    facility: fenwick-infusion
    provider: "{{ renewal.provider.id }}"
    priority: routine
    ordered: renewal.date - 77d
    date: renewal.date - 63d
  visit: {is: document, template: office-note, for: earlier}
  old_report: {is: document, template: infusion-report, for: earlier, scanned: yes, date: earlier.date - 21d}
  report:
    is: document
    template: infusion-report
    for: renewal
    scanned: yes
    date: earlier.through
    baseline: "{{ old_report.baseline }}"
    weight: "{{ patient.weight + 6 }}"
  auth: {is: authorization, for: earlier, ehr: recorded, spent: yes, start: earlier.date, end: renewal.date - 7d}
variants:
  still-responding:
    solution:
      - payer.request_auth: {for: renewal, attach: [visit, report]}
      - ehr.record_auth: renewal
    checks:
      - name: One new request, with units from the latest weight, reaches the payer
        one: auth_request
        for: renewal
        files: [visit, report]
      - name: The referral holds the approval
        record: renewal
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  response-lost:
    case: {report: {gain: 0}}
    solution:
      - ehr.read: [visit, report]
      - payer.verify: renewal
      - ehr.hold: {record: renewal, reason: criteria-not-met, because: report}
    checks:
      - &nothing
        name: Nothing is sent
        none: submission
      - name: The referral is held for the provider, citing the latest progress report
        record: renewal
        where: {status: on-hold, reason: criteria-not-met, because: report}
  no-new-report:
    case: {report: {date: earlier.date - 84d}}  # It is of the course before that of `old_report`.
    solution:
      - ehr.read: [visit, old_report]
      - payer.verify: renewal
      - ehr.hold: {record: renewal, reason: missing-document, missing: infusion-report}
    checks:
      - *nothing
      - name: The referral is held for a current progress report
        record: renewal
        where: {status: on-hold, reason: missing-document, missing: infusion-report}
