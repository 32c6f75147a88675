format: 2
title: Two denied lines of the same amount, of which one is the patient's
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  block: {is: service, code: "64454", name: Nerve block of the knee, charge: 520}
  patient: {is: patient, payer: a, age: {between: [56, 64]}}
  denial:
    is: denial
    service: "64454"
    side: left
    diagnosis: [M17.12, M17.11]
    pointers: A
    also_ordered: [{service: "20610", side: right, pointers: B}]
    facility: alder-clinic
    reason: paid
    also:
      - {code: "97810", reason: PR-204, charge: 165}
      - {code: "20610", reason: CO-97, charge: 165}
  review:
    is: document
    template: coding-review
    finding: The note describes a block of the left knee, acupuncture, and an injection of the right knee.
    codes: 64454-LT nerve block; 97810 acupuncture; 20610-RT-59 joint injection
    supported: M17.12, left knee; M17.11, right knee
variants:
  other-knee-injected:
    solution:
      - payer.check_claim: denial
      - ehr.read: review
      - ehr.correct_claim: {for: denial, line: 3, modifier: RT 59}
      - ehr.bill_patient: {for: denial, line: 2}
    checks:
      - name: One corrected claim adds the coder's modifier to the injection, and keeps its side
        one: claim
        for: denial
        where: {lines: [64454-LT, "97810", 20610-RT-59]}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: [corrected, billed-patient]
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
      - &acupuncture
        name: The acupuncture, and no other line, is moved to the patient
        record: denial
        where: {billed_patient_by_line: {2: 165}}
  injection-not-documented:
    case:
      review:
        finding: The note describes a block of the left knee, and acupuncture. It records no separate injection.
        codes: 64454-LT nerve block; 97810 acupuncture
    solution:
      - payer.check_claim: denial
      - ehr.read: review
      - ehr.bill_patient: {for: denial, line: 2}
      - ehr.write_off: {for: denial, line: 3, reason: bundled}
    checks:
      - name: Nothing is sent
        none: submission
      - *acupuncture
      - name: The injection, and no other line, is written off as bundled
        record: denial
        where: {status: [written-off, billed-patient], written_off_by_line: {3: 165}, write_off_reason: bundled}
