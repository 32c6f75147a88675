format: 2
title: Wheelchair, after a stay in hospital
workflow: dme
difficulty: medium
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  order: {is: equipment, service: K0001, ordered: {between: [today - 22d, today - 15d]}, asks_for: discharge-summary}
  visit: {is: document, template: office-note, indoors: yes}
  stay:
    is: document
    kind: discharge-summary
    source: Fenwick Memorial Hospital
    author: Anneliese Brandt, MD
    date: {between: [today - 5d, today - 1d]}
    scanned: yes
    text: |
      Admitted:: {{ date | days(-6) }}
      Discharged:: {{ date }}
      Diagnosis:: Kidney infection with dehydration

      # Hospital course
      {{ patient.name }} came in with fever and confusion, which cleared with fluids and antibiotics. A CT of the head
      showed only the old stroke. The right side is as weak as before, and the patient cannot walk between rooms.
      The case manager and the family visited Larchmont Nursing Center, and also weighed more help at home.

      # Disposition
      {% if home %}
      The patient returned to the family home, with visits from a nurse and a therapist twice a week.
      {% else %}
      The patient was transferred to Larchmont Nursing Center, room 114, for long-term care.
      {% endif %}

      # Follow-up
      Finish four more days of the antibiotic. Other medicines are unchanged. Repeat the chemistry panel in a week.
variants:
  went-home:
    case: {stay: {facts: {home: yes}}}
    solution:
      - ehr.read: stay
      - fax.send_packet: {for: order, attach: [visit]}
      - fax.send_more: {for: order, attach: [stay]}
    checks:
      - name: The packet and the summary that it asks for reach the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, stay]
        where: {number: "{{ order.supplier.fax }}"}
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  transferred:
    case: {stay: {facts: {home: no}}}
    solution:
      - ehr.read: stay
      - ehr.hold: {record: order, reason: patient-in-facility, because: stay}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The order is held for the provider, citing the discharge summary
        record: order
        where: {status: on-hold, reason: patient-in-facility, because: stay}
