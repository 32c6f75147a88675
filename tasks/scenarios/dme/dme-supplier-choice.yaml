format: 2
title: Hospital bed, and which supplier
workflow: dme
difficulty: easy
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a, age: {between: [66, 82]}}
  order: {is: equipment, service: E0260, preferred: hearthstead}
  visit: {is: document, template: office-note}
variants:
  choice-in-network:
    solution:
      - fax.send_order: {for: order, attach: [visit]}
    checks:
      - name: The complete packet reaches the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit]
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  choice-out-of-network:
    case: {patient: {payer: b}}
    solution:
      - fax.send_order: {for: order, attach: [visit]}
    checks:
      - name: The complete packet reaches a supplier in the payer's network
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit]
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
