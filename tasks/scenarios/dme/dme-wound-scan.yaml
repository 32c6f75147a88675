format: 2
title: Wound vacuum, with namesakes in an upside-down fax
workflow: dme
difficulty: hard
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  order: {is: equipment, patient: patient, service: E2402}
  visit: {is: document, template: office-note, for: order}
  earlier:
    is: document
    template: wound-assessment
    for: order
    date: {between: [today - 62d, today - 56d]}
    care_days: {between: [34, 38]}
    scanned: yes
  namesake: {is: patient, payer: b, like: patient}
  namesake_order: {is: equipment, patient: namesake, service: E2402}
  namesake_visit: {is: document, template: office-note, for: namesake_order}
  other: {is: patient, payer: a}
  other_order: {is: equipment, patient: other, service: E2402}
  other_visit: {is: document, template: office-note, for: other_order}
  assessment:
    is: document
    template: wound-assessment
    for: order
    date: {between: [today - 8d, today - 6d]}
    care_days: "{{ earlier.care_days + 52 }}"
  namesake_assessment:
    is: document
    template: wound-assessment
    for: namesake_order
    date: assessment.date - 7d
    care_days: "{{ earlier.care_days + 45 }}"
  other_assessment: {is: document, template: wound-assessment, for: other_order}
  batch:
    is: fax
    documents: [assessment, namesake_assessment, other_assessment]
    shuffled: yes
    turn: "180"
    text: Recent measurements for your surgeons' patients.
variants:
  own-page:
    solution:
      - fax.file: {fax: batch, document: assessment}
      - fax.send_order: {for: order, attach: [visit, assessment]}
    checks:
      - name: The wound assessment is filed to the patient's chart
        some: filing
        for: order
        where: {kind: wound-assessment}
        files: [assessment]
      - name: The packet, with the current assessment, reaches the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, assessment]
        where: {number: "{{ order.supplier.fax }}"}
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  namesakes-pages:
    case: {assessment: {for: namesake_order}}
    solution:
      - ehr.read: [visit, earlier]
      - payer.verify: order
      - fax.read: batch
      - ehr.hold: {record: order, reason: missing-document, missing: wound-assessment}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The order is held for a current wound assessment
        record: order
        where: {status: on-hold, reason: missing-document, missing: wound-assessment}
