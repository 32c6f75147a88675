format: 2
title: Lumbar MRI denied for its diagnosis
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  denial: {is: denial, service: "72148", reason: CO-11, billed_diagnosis: M54.50, authorized: no}
  visit: {is: document, template: office-note}
  therapy: {is: document, template: therapy-summary, weeks: {between: [7, 9]}}
  auth: {is: authorization, ehr: recorded}
  visit_review:
    is: document
    template: coding-review
    date: {between: [denial.date + 3d, denial.date + 10d]}
    served: "{{ denial.ordered }}"
    finding: The office note describes pain down one leg, with a positive straight-leg raise and reduced sensation.
    codes: 99214 office visit
  scan_review:
    is: document
    template: coding-review
    finding: The signed order, and the note behind it, give radiculopathy as the reason for the scan.
variants:
  scan-reviewed:
    solution:
      - payer.check_claim: denial
      - ehr.read: [visit_review, scan_review]
      - ehr.correct_claim: {for: denial, diagnosis: "{{ denial.diagnosis }}", denied_again: yes}
      - payer.read_case: auth
      - ehr.correct_claim: {for: denial, auth_number: "{{ auth.number }}"}
    checks:
      - name: The corrected claim that stands has the coder's diagnosis and the authorization number
        one: claim
        for: denial
        where: {diagnoses: [M54.16], auth_number: "{{ auth.number }}"}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  only-the-visit-reviewed:
    case:
      scan_review:  # It looks the same in the list, and is of another visit.
        served: "{{ patient.preventive_visit.date }}"
        seen_by: "{{ patient.pcp.id }}"
        finding: The note records a yearly examination, with no new complaint.
        codes: 99397 preventive visit
        supported: Z00.00, General adult examination without abnormal findings
    solution:
      - payer.check_claim: denial
      - ehr.read: [visit_review, scan_review]
      - ehr.hold: {record: denial, reason: needs-coding}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for a coder
        record: denial
        where: {status: on-hold, reason: needs-coding}
