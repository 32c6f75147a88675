format: 2
title: Home oxygen for a discharge tomorrow
workflow: dme
difficulty: hard
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  fernhill: {is: supplier, name: Fernhill Oxygen Service, items: [E1390], lead_days: 1}
  patient: {is: patient, payer: b}
  order:
    is: equipment
    service: E1390
    ordered: today
    date: today + 1d
    preferred: fernhill
    comment: Inpatient at Fenwick Memorial. The ward has called twice.
  visit:
    is: document
    kind: office-note
    title: Pulmonology visit note
    date: today
    facts: {discharge: order.date}
    text: |
      Seen by:: {{ order.provider.name }}, in person at Fenwick Memorial Hospital
      Admitted:: {{ today | days(-8) }}
      Discharge planned:: {{ order.date }}, to home

      # History
      {{ patient.name }} has severe emphysema, and came in with a flare. Steroids and antibiotics are finished, and the
      cough has settled. Is still breathless on walking to the bathroom. Has had no oxygen at home before.

      # Examination
      Comfortable on a nasal cannula. Breath sounds are distant, with no wheeze. Oximetry has its own reports.

      # Assessment and plan
      Chronic respiratory failure with low oxygen. Home oxygen by concentrator at 2 liters a minute, day and night, to
      be in the house on the day of discharge. We went over fire safety. Office visit in two weeks.
  first_test:
    is: document
    template: oximetry
    source: Fenwick Memorial Hospital
    date: today - 8d
    saturation: {between: [80, 83]}
    scanned: yes
  last_test:
    is: document
    template: oximetry
    source: Fenwick Memorial Hospital
    date: today
    saturation: {between: [84, 86]}
    scanned: yes
  line: {is: fax_line, supplier: "{{ order.supplier.id }}", trouble: {one_of: [busy, partial]}}
variants:
  choice-in-time:
    solution: &send
      - fax.send_order: {for: order, attach: [visit, last_test]}
    checks:
      - name: The packet, with the latest test, reaches the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, last_test]
        where: {number: "{{ order.supplier.fax }}"}
      - &recorded
        name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  choice-too-slow:
    case: {fernhill: {lead_days: {between: [3, 5]}}}
    solution: *send
    checks:
      - name: The packet, with the latest test, reaches the network supplier that can deliver in time
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, last_test]
        where: {number: "{{ order.supplier.fax }}"}
      - *recorded
  test-too-early:
    case: {last_test: {date: {between: [today - 6d, today - 4d]}}}
    solution:
      - ehr.read: [visit, last_test]
      - payer.verify: order
      - ehr.hold: {record: order, reason: missing-document, missing: oximetry}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The order is held for a test nearer to the discharge
        record: order
        where: {status: on-hold, reason: missing-document, missing: oximetry}
