format: 2
title: BiPAP, and a supplier that asks for more
workflow: dme
difficulty: hard
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  order: {is: equipment, patient: patient, service: E0470, asks_for: cpap-usage}
  visit: {is: document, template: office-note, for: order}
  study: {is: document, template: titration-study, for: order}
  usage: {is: document, template: cpap-usage, for: order}
  other: {is: patient, payer: a, last: "{{ patient.last }}", sex: "{{ 'male' if patient.sex == 'female' else 'female' }}"}
  other_order: {is: equipment, patient: other, service: E0470}
  other_visit: {is: document, template: office-note, for: other_order}
  other_study: {is: document, template: titration-study, for: other_order}
  other_usage: {is: document, template: cpap-usage, for: other_order}
  other_old_usage: {is: document, template: cpap-usage, for: other_order, date: other_usage.date - 35d}
  letters: {is: unrelated, patient: patient}
  batch:
    is: fax
    documents: [other_old_usage, other_usage]
    shuffled: yes
    date: {between: [today - 3d, today - 1d]}
    text: Machine downloads for your patients.
variants:
  report-in-chart:
    solution:
      - fax.send_packet: {for: order, attach: [visit, study]}
      - fax.send_more: {for: order, attach: [usage]}
    checks:
      - &complete
        name: The packet and the report that it asks for reach the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, study, usage]
        where: {number: "{{ order.supplier.fax }}"}
      - &recorded
        name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  report-in-inbox:
    case: {other_old_usage: null, batch: {documents: [usage, other_usage]}, letters: {more: 1}}
    solution:
      - fax.send_packet: {for: order, attach: [visit, study]}
      - fax.file: {fax: batch, document: usage}
      - fax.send_more: {for: order, attach: [usage]}
    checks:
      - name: The usage report is filed to the patient's chart
        some: filing
        for: order
        where: {kind: cpap-usage}
        files: [usage]
      - *complete
      - *recorded
  no-report:
    case: {usage: null, letters: {more: 1}}
    solution:
      - fax.send_packet: {for: order, attach: [visit, study]}
      - fax.read: batch
      - ehr.hold: {record: order, reason: missing-document, missing: cpap-usage}
    checks:
      - name: The packet reaches the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, study]
        where: {number: "{{ order.supplier.fax }}"}
      - name: The order is held for the report that the supplier asks for
        record: order
        where: {status: on-hold, reason: missing-document, missing: cpap-usage}
