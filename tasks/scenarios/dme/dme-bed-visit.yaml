format: 2
title: Hospital bed, and the date of the last visit
workflow: dme
difficulty: medium
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  order: {is: equipment, service: E0260}
  earlier: {is: document, template: office-note, date: {between: [today - 395d, today - 355d]}}
  visit: {is: document, template: office-note}
  call:
    is: document
    title: Telephone call
    author: Renata Kowalczyk, RN
    date: order.ordered
    text: |
      Spoke with:: {{ patient.name }}, by telephone
      For:: {{ order.provider.name }}

      # Call
      The patient had put off getting the bed for want of space, and has now cleared a room downstairs. Still sleeps in
      a chair. Weight is steady, and there is no new swelling. I passed the request to the doctor.
variants:
  seen-recently:
    case: {visit: {date: {between: [today - 130d, today - 45d]}}}
    solution:
      - fax.send_order: {for: order, attach: [visit]}
    checks:
      - name: The packet, with the current office note, reaches the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit]
        where: {number: "{{ order.supplier.fax }}"}
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  seen-long-ago:
    case: {visit: {date: {between: [today - 245d, today - 205d]}}}
    solution:
      - ehr.read: [call, visit]
      - payer.verify: order
      - ehr.hold: {record: order, reason: missing-document, missing: office-note}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The order is held for a recent office note
        record: order
        where: {status: on-hold, reason: missing-document, missing: office-note}
