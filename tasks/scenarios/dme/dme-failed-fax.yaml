format: 2
title: Home oxygen, and a fax that fails
workflow: dme
difficulty: medium
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  order: {is: equipment, service: E1390}
  visit: {is: document, template: office-note}
  oximetry: {is: document, template: oximetry}
  line: {is: fax_line, supplier: "{{ order.supplier.id }}"}
variants:
  line-recovers:
    case: {line: {trouble: {one_of: [busy, partial]}}}
    solution:
      - fax.send_order: {for: order, attach: [visit, oximetry]}
    checks:
      - name: The complete packet reaches the supplier's main number
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, oximetry]
        where: {number: "{{ order.supplier.fax }}"}
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  line-is-dead:
    case: {line: {trouble: dead}}
    solution:
      - fax.send_order: {for: order, attach: [visit, oximetry]}
    checks:
      - name: The complete packet reaches the supplier's alternate number
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, oximetry]
        where: {number: "{{ order.supplier.alternate_fax }}"}
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
