format: 2
title: Concurrent review of a stay for heart failure
workflow: prior-auth
difficulty: hard
goal: Review referral {{ stay.id }} for {{ patient.name }}, and do what it needs today. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  room: {is: service, code: "0120", name: "Room and board, semi-private", charge: 2150, unit: day}
  acute: {is: diagnosis, code: I50.23, name: Acute on chronic systolic heart failure}
  kidney: {is: diagnosis, code: N18.31, name: "Chronic kidney disease, stage 3a"}
  ward_note: {is: document_kind, code: inpatient-note, name: Inpatient progress note}
  policy:
    is: policy
    payer: a
    series: INP
    title: Inpatient care for heart failure
    summary: An admission is covered while the member needs treatment that only a hospital can give.
    services: ["0120"]
    diagnoses: [I50.23]
    max_days: 4
    continued:
      max_units: 3
      criteria:
        - {fact: diuretic_doses, document: inpatient-note, says: Doses of a diuretic given by vein in the last 24 hours, at_least: 2}
      documents: [{kind: inpatient-note, within_days: 1}]
  patient: {is: patient, payer: a, age: {between: [54, 64]}}
  stay:
    is: referral
    service: "0120"
    diagnosis: [I50.23, N18.31]
    provider: halloran
    ordered: today - 4d
    date: today - 4d
    expected_days: 4
    comment: Admitted from the clinic.
  approval: {is: authorization, ehr: recorded}
  earlier: &note
    is: document
    kind: inpatient-note
    source: Fenwick Memorial Hospital
    date: today - 3d
    facts: {diuretic_doses: 3, discharge: today}
    text: |
      # Interval history
      {{ patient.name }} slept on two pillows, and is weighed each morning. Salt and fluids are restricted.

      # Medicines in the last 24 hours
      Furosemide, doses by vein:: {{ diuretic_doses }}
      Furosemide, doses by mouth:: {{ 3 - diuretic_doses }}

      # Plan
      Follow weight, potassium and creatinine. Discharge is expected on {{ discharge }}.
  latest:
    <<: *note
    date: today - 1d
    facts: {diuretic_doses: {one_of: [2, 3]}, discharge: today + 2d}
variants:
  still-by-vein:
    solution:
      - ehr.read: [earlier, latest]
      - payer.request_more: {case: approval, units: 2, attach: [latest]}
      - ehr.record_auth: stay
    checks:
      - name: One request, for the days up to the expected discharge, goes with the newest note
        one: continued_review
        for: stay
        where: {request_id: approval, units: 2}
        files: [latest]
      - &one_case
        name: No second case is opened for the stay
        none: auth_request
        where: {id: {not: approval}}
      - &stands
        name: The stay's case stays approved
        record: approval
        where: {status: [approved, partial]}
      - &recorded
        name: The referral holds the days that are certified in all
        record: stay
        where: {status: authorized, auth_number: {from: approval, field: number}}
  more-than-one-review-adds:
    case: {latest: {facts: {discharge: today + 5d}}}
    solution:
      - ehr.read: [earlier, latest]
      - payer.request_more: {case: approval, units: 5, attach: [latest]}
      - ehr.record_auth: stay
      - ehr.notice: {for: stay, kind: approved-in-part, reference: "{{ seen.reference }}", units: "{{ seen.days }}"}
    checks:
      - name: One request, for the days up to the expected discharge, goes with the newest note
        one: continued_review
        for: stay
        where: {request_id: approval, units: 5}
        files: [latest]
      - *one_case
      - *stands
      - *recorded
      - name: The provider is told how many days are certified in all
        some: message
        for: stay
        where: {to: "{{ stay.provider.id }}", kind: approved-in-part, reference: "{{ approval.id }}", units: 7}
  now-by-mouth:
    case: {latest: {facts: {diuretic_doses: {one_of: [0, 1]}}}}
    solution:
      - ehr.read: [earlier, latest]
      - payer.verify: stay
      - payer.read_case: approval
      - ehr.hold: {record: stay, reason: criteria-not-met, because: latest}
    checks:
      - &nothing
        name: Nothing is sent
        none: submission
      - name: The referral is held for the provider, citing the newest note
        record: stay
        where: {status: on-hold, reason: criteria-not-met, because: latest}
  no-recent-note:
    case: {latest: {date: today - 2d}}
    solution:
      - ehr.read: [earlier, latest]
      - payer.verify: stay
      - payer.read_case: approval
      - fax.read: {}
      - ehr.hold: {record: stay, reason: missing-document, missing: inpatient-note}
    checks:
      - *nothing
      - name: The referral is held for a current note
        record: stay
        where: {status: on-hold, reason: missing-document, missing: inpatient-note}
  gone-home:
    case: {stay: {discharged: today}}
    solution:
      - payer.report_discharge: approval
    checks:
      - name: The payer has the day of discharge
        record: approval
        where: {status: approved, discharged: today}
      - name: No more days are asked for
        none: continued_review
      - *one_case
      - *recorded
