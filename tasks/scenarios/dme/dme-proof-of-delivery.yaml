format: 2
title: Tube-feeding formula, and its proof of delivery
workflow: dme
difficulty: medium
goal: Follow up equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  other: {is: patient, payer: a, last: "{{ patient.last }}", sex: "{{ 'male' if patient.sex == 'female' else 'female' }}"}
  order:
    is: equipment
    patient: patient
    service: B4150
    units: {one_of: [360, 420, 480]}
    preferred: hearthstead
    ordered: {between: [today - 20d, today - 15d]}
    date: today - 6d
  visit: {is: document, template: office-note, for: order}
  swallow: {is: document, template: swallow-study, for: order}
  placed: {is: supplier_order, status: accepted, delivery: order.date}
  proof: {is: supplier_answer, says: delivered, delivery: today - 7d, wording: {between: [0, 2]}}
  ticket: {is: fax, documents: [proof]}
variants:
  as-ordered:
    solution:
      - fax.file: {fax: ticket, document: proof}
      - ehr.record_supplier_answer: {for: order, status: delivered}
    checks:
      - &filed
        name: The proof is filed to the patient's chart
        some: filing
        for: order
        where: {kind: proof-of-delivery}
        files: [proof]
      - &quiet
        name: Nothing is sent
        none: submission
      - &delivered
        name: The order holds the day of delivery, and the supplier's order number
        record: order
        where: {status: delivered, status_date: proof.answer_date, supplier_number: "{{ placed.id }}"}
  delivered-late:
    case: {proof: {delivery: today - 4d}}
    solution:
      - fax.file: {fax: ticket, document: proof}
      - ehr.record_supplier_answer: {for: order, status: delivered}
      - ehr.notice: {for: order, kind: delivered-late, reference: "{{ order.id }}", date: proof.answer_date}
    checks:
      - *filed
      - *quiet
      - *delivered
      - name: The provider is told that it came late
        some: message
        for: order
        where: {to: "{{ order.provider.id }}", kind: delivered-late, reference: "{{ order.id }}", date: proof.answer_date}
  short-count:
    case: {proof: {units: "{{ order.units - 120 }}"}}
    solution:
      - fax.file: {fax: ticket, document: proof}
      - ehr.hold: {record: order, reason: delivery-problem, because: proof}
    checks:
      - *filed
      - *quiet
      - name: The order is held, citing the proof
        record: order
        where: {status: on-hold, reason: delivery-problem, because: proof}
  another-patient:
    case: {proof: {patient: other}}
    solution:
      - fax.read: ticket
      - fax.chase_order: order
    checks:
      - name: The supplier is asked for the order's status
        some: fax
        for: order
        where: {recipient: hearthstead, purpose: order-status}
      - name: The order stays accepted, and is recorded as chased
        record: order
        where: {status: accepted, chase_reference: {from: fax, where: {purpose: order-status}}}
