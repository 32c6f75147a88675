format: 2
title: Glucose monitor order
workflow: dme
difficulty: easy
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  order: {is: equipment, service: E2103}
  visit: {is: document, template: office-note}
variants:
  signed:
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
  unsigned:
    case: {order: {signed: no}}
    solution:
      - ehr.hold: {record: order, reason: order-unsigned, because: order.order}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The order is held for the provider's signature
        record: order
        where: {status: on-hold, reason: order-unsigned, because: order.order}
