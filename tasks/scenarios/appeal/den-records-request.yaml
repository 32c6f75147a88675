format: 2
title: Office visit unpaid until the payer has its note
workflow: appeal
difficulty: easy
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  denial: {is: denial, service: "99214", reason: CO-252}
  earlier: {is: document, template: office-note}
  visit:
    is: document
    kind: office-note
    title: Family medicine office note
    date: denial.date
    text: |
      Seen by:: {{ denial.provider.name }}

      # History
      {{ patient.name }} returns about blood pressure. Readings at home have averaged 152/94 since the last visit. Takes
      every dose. Has had no chest pain, breathlessness or change in vision.

      # Examination
      Blood pressure is 154/92 in both arms. Heart regular, lungs clear, and no swelling of the ankles.

      # Assessment and plan
      Essential hypertension, not at goal. Add chlorthalidone 12.5 mg each morning. Check potassium and creatinine in
      two weeks, and return in six.
variants:
  note-signed:
    solution:
      - ehr.read: visit
      - payer.dispute: {for: denial, level: reconsideration, attach: [visit], text: The note of this visit is enclosed.}
    checks:
      - name: One reconsideration reaches the payer with the note of that day
        one: appeal
        for: denial
        where: {level: reconsideration}
        files: [visit]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  note-is-a-draft:
    case: {visit: {status: draft}}
    solution:
      - payer.check_claim: denial
      - ehr.read: visit
      - ehr.hold: {record: denial, reason: missing-document, missing: office-note}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for the provider, for want of a signed note
        record: denial
        where: {status: on-hold, reason: missing-document, missing: office-note}
