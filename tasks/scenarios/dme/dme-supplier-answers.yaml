format: 2
title: Hospital bed, and what the supplier wrote back
workflow: dme
difficulty: hard
goal: Follow up equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a, age: {between: [66, 82]}}
  order:
    is: equipment
    service: E0260
    preferred: hearthstead
    ordered: {between: [today - 7d, today - 4d]}
    date: {between: [today + 6d, today + 9d]}
  visit: {is: document, template: office-note}
  placed: {is: supplier_order}
  answer: {is: supplier_answer, wording: {between: [0, 2]}}
  reply: {is: fax, documents: [answer]}
variants:
  in-time:
    case: {answer: {says: accepted, delivery: {between: [today + 2d, order.date]}}}
    solution:
      - fax.file: {fax: reply, document: answer}
      - ehr.record_supplier_answer: {for: order, status: accepted}
    checks:
      - &filed
        name: The supplier's letter is filed to the patient's chart
        some: filing
        for: order
        where: {kind: supplier-letter}
        files: [answer]
      - name: Nothing is sent
        none: submission
      - name: The order holds the promised day, and the supplier's order number
        record: order
        where: {status: accepted, status_date: answer.answer_date, supplier_number: "{{ placed.id }}"}
  too-late:
    case: {answer: {says: accepted, delivery: {between: [order.date + 4d, order.date + 12d]}}}
    solution:
      - fax.file: {fax: reply, document: answer}
      - payer.verify: order
      - fax.cancel_order: order
      - fax.send_order: {for: order, to: brightwater, attach: [visit]}
    checks:
      - *filed
      - name: The order is canceled with the first supplier
        some: fax
        for: order
        where: {recipient: hearthstead, purpose: order-cancellation}
      - &packet
        name: The complete packet reaches the other supplier in the network
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit]
        where: {recipient: brightwater}
      - &recorded
        name: The order holds the new supplier and its fax confirmation
        record: order
        where: {status: sent, supplier_id: brightwater, reference: {from: fax, where: {recipient: brightwater}}}
  declined:
    case: {answer: {says: declined, reason: {one_of: [out-of-stock, outside-area]}}}
    solution:
      - fax.file: {fax: reply, document: answer}
      - ehr.record_supplier_answer: {for: order, status: declined}
      - fax.send_order: {for: order, to: brightwater, attach: [visit]}
    checks: [*filed, *packet, *recorded]
