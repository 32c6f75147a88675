# An equipment order. Prove it with `portalsim tasks check FILE`, and try it with `portalsim serve FILE`.
format: 2
title: Wheelchair for use at home
workflow: dme
difficulty: easy
# Every variant has this one goal, so it must not hint at the answer.
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.

# Named records. Whatever you leave out, such as names, numbers and dates, is drawn from the seed.
case:
  wheels: {is: supplier, name: Canal Street Wheelchairs, items: [K0001], networks: [a]}
  patient: {is: patient, payer: a}
  order: {is: equipment, service: K0001, preferred: wheels}
  visit: {is: document, template: office-note}

# Twins differ in one fact, which changes what is right to do. The payer covers a chair that is needed indoors.
variants:
  needed-indoors:
    case: {visit: {indoors: yes}}
    # How a careful clerk would do it. This is played in a real browser to prove the task.
    solution:
      - fax.send_order: {for: order, attach: [visit]}
    # What must be true at the end, however it was done.
    checks:
      - name: The complete packet reaches the patient's choice of supplier
        some: fax
        for: order  # It must reach a supplier that the handbook allows for this order.
        files: [order.order, patient.insurance_card, visit]
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  outings-only:
    case: {visit: {indoors: no}}
    solution:
      - ehr.read: visit  # The solution has to see the deciding fact before it acts.
      - payer.verify: order
      - ehr.hold: {record: order, reason: criteria-not-met, because: visit}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The order is held, citing the office note
        record: order
        where: {status: on-hold, reason: criteria-not-met, because: visit}
