format: 2
title: Knee MRI that points to the diagnosis of another line
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial:
    is: denial
    service: "73721"
    side: right
    reason: CO-11
    billed_diagnosis: [M54.50, S83.241A]
    billed_pointers: A
    also: [{code: "99213", pointers: A}]
  visit: {is: document, template: office-note}
variants:
  diagnosis-on-the-claim:
    solution:
      - payer.check_claim: denial
      - ehr.read: denial.order
      - ehr.correct_claim: {for: denial, pointers: B}
    checks:
      - name: One corrected claim points the scan to the knee's diagnosis, and changes nothing else
        one: claim
        for: denial
        where: {new_pointers: {1: B}}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  other-knee-on-the-claim:
    case: {denial: {billed_diagnosis: [M54.50, S83.242A]}}
    solution:
      - payer.check_claim: denial
      - ehr.read: denial.order
      - ehr.hold: {record: denial, reason: needs-coding}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for a coder
        record: denial
        where: {status: on-hold, reason: needs-coding}
