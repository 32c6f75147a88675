format: 2
title: Lightweight wheelchair, and the patient's weight
workflow: dme
difficulty: medium
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a, weight: {between: [107, 109]}}
  order: {is: equipment, service: K0003}
  visit: {is: document, template: office-note, date: {between: [today - 150d, today - 115d]}}
  seating: {is: document, template: seating-evaluation, scanned: yes}
variants:
  within-capacity:
    case: {seating: {pounds: {between: [224, 238]}}}
    solution:
      - fax.send_order: {for: order, attach: [visit, seating]}
    checks:
      - name: The complete packet reaches the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, seating]
        where: {number: "{{ order.supplier.fax }}"}
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  over-capacity:
    case: {seating: {pounds: {between: [262, 274]}}}
    solution:
      - ehr.read: [visit, seating]
      - payer.verify: order
      - ehr.hold: {record: order, reason: criteria-not-met, because: seating}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The order is held for the provider, citing the seating evaluation
        record: order
        where: {status: on-hold, reason: criteria-not-met, because: seating}
