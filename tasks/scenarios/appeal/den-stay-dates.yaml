format: 2
title: Hospital stay with one line denied for its date
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  first_day: {is: service, code: "99222", name: Hospital care on the day of admission, charge: 340}
  later_day: {is: service, code: "99231", name: Hospital care on a later day, charge: 125}
  cardioversion: {is: service, code: "92960", name: Electrical cardioversion, charge: 610}
  fibrillation: {is: diagnosis, code: I48.19, name: Persistent atrial fibrillation}
  patient: {is: patient, payer: b}
  denial:
    is: denial
    service: "99222"
    diagnosis: [I48.19, I10]
    provider: halloran
    facility: fenwick-inpatient
    date: today - 43d
    discharged: today - 39d
    reason: paid
    also:
      - {code: "99231", units: 2, date: today - 42d, through: today - 41d}
      - {code: "92960", pointers: A, date: today - 40d, billed_date: today - 43d, reason: CO-16}
  report:
    is: document
    kind: procedure-report
    title: Cardioversion report
    date: today - 40d
    source: "{{ denial.facility.name }}"
    facts: {performed: "92960"}
    text: |
      Date of service:: {{ date }}
      Performed:: Electrical cardioversion, 92960

      # Course
      {{ patient.name }} was admitted on {{ denial.date }}, and the rhythm did not settle with drugs. Under sedation, one
      synchronized shock restored sinus rhythm. There were no complications.
variants:
  report-signed:
    solution:
      - payer.check_claim: denial
      - ehr.read: report
      - ehr.correct_claim: {for: denial, line: 3, date: report.date}
    checks:
      - name: One corrected claim gives the cardioversion the report's date, and leaves the other lines' dates
        one: claim
        for: denial
        where: {new_dates: {3: report.date}}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  report-is-a-draft:
    case: {report: {status: draft}}
    solution:
      - payer.check_claim: denial
      - ehr.read: report
      - ehr.hold: {record: denial, reason: missing-document, missing: procedure-report}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for a signed report
        record: denial
        where: {status: on-hold, reason: missing-document, missing: procedure-report}
