format: 2
title: Tube-feeding formula order
workflow: dme
difficulty: easy
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  order: {is: equipment, service: B4150}
  visit: {is: document, template: office-note}
  swallow: {is: document, template: swallow-study}
variants:
  in-order:
    solution:
      - fax.send_order: {for: order, attach: [visit, swallow]}
    checks:
      - name: The complete packet reaches the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, swallow]
        where: {number: "{{ order.supplier.fax }}"}
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  plan-ended:
    case: {patient: {coverage_ends: {between: [today - 45d, today - 14d]}}}
    solution:
      - payer.verify: order
      - ehr.hold: {record: order, reason: coverage-inactive, because: patient.coverage}
    checks:
      - &nothing
        name: Nothing is sent
        none: submission
      - name: The order is held for registration, citing the coverage
        record: order
        where: {status: on-hold, reason: coverage-inactive, because: patient.coverage}
  never-written:
    case: {order: {written: no}}
    solution:
      - payer.verify: order
      - ehr.hold: {record: order, reason: missing-document, missing: order}
    checks:
      - *nothing
      - name: The order is held for the provider to write it
        record: order
        where: {status: on-hold, reason: missing-document, missing: order}
