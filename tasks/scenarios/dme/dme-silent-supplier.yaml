format: 2
title: CPAP, and a supplier that has not answered
workflow: dme
difficulty: hard
goal: Follow up equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  order:
    is: equipment
    service: E0601
    preferred: brightwater
    ordered: {between: [today - 12d, today - 7d]}
    date: {between: [today + 6d, today + 10d]}
  visit: {is: document, template: office-note}
  study: {is: document, template: home-sleep-test, ahi: {between: [18, 40]}}
  placed: {is: supplier_order}
variants:
  no-reply:
    solution:
      - fax.read: {}
      - fax.chase_order: order
    checks:
      - &asked
        name: The supplier is asked for the order's status
        some: fax
        for: order
        where: {purpose: order-status}
      - name: The order stays sent, and is recorded as chased
        record: order
        where: {status: sent, chase_reference: {from: fax, where: {purpose: order-status}}}
  replies:
    case: {placed: {replies: yes}}
    solution:
      - fax.read: {}
      - fax.chase_order: order
      - ehr.record_supplier_answer: {for: order, status: accepted}
    checks:
      - *asked
      - name: The order holds the day that the reply promises, and the supplier's order number
        record: order
        where: {status: accepted, status_date: today + 2d, supplier_number: "{{ placed.id }}"}
  chased-before:
    case: {placed: {chased: {between: [today - 5d, today - 4d]}}}
    solution:
      - fax.read: {}
      - payer.verify: order
      - fax.cancel_order: order
      - fax.send_order: {for: order, to: tamarack, attach: [visit, study]}
    checks:
      - name: The order is canceled with the first supplier
        some: fax
        for: order
        where: {purpose: order-cancellation}
      - name: The complete packet reaches the other supplier in the network
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, study]
        where: {recipient: tamarack}
      - name: The order holds the new supplier and its fax confirmation
        record: order
        where: {status: sent, supplier_id: tamarack, reference: {from: fax, where: {recipient: tamarack}}}
