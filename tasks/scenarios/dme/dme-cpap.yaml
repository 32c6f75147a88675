format: 2
title: CPAP, with the sleep study in a batch fax
workflow: dme
difficulty: hard
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  order: {is: equipment, patient: patient, service: E0601}
  visit: {is: document, template: office-note, for: order}
  study: {is: document, template: home-sleep-test, for: order}
  other: {is: patient, payer: b, last: "{{ patient.last }}", sex: "{{ 'male' if patient.sex == 'female' else 'female' }}"}
  other_order: {is: equipment, patient: other, service: E0601}
  other_visit: {is: document, template: office-note, for: other_order}
  other_study: {is: document, template: home-sleep-test, for: other_order, ahi: {between: [35, 48]}}
  batch: {is: fax, documents: [study, other_study], shuffled: yes, text: This week's reports for your pulmonologists.}
variants:
  qualifies:
    case: {study: {ahi: {between: [16, 29]}}}
    solution:
      - fax.file: {fax: batch, document: study}
      - fax.send_order: {for: order, attach: [visit, study]}
    checks:
      - &filed
        name: The sleep study is filed to the patient's chart
        some: filing
        for: order
        where: {kind: sleep-study}
        files: [study]
      - name: The complete packet reaches the patient's choice of supplier
        some: fax
        for: order
        files: [order.order, patient.insurance_card, visit, study]
      - name: The order holds the supplier and the fax confirmation
        record: order
        where: {status: sent, supplier_id: "{{ final.fax.recipient }}", reference: "{{ final.fax.id }}"}
  too-mild:
    case: {study: {ahi: {between: [6, 13]}}}
    solution:
      - fax.file: {fax: batch, document: study}
      - ehr.read: visit
      - payer.verify: order
      - ehr.hold: {record: order, reason: criteria-not-met, because: study}
    checks:
      - *filed
      - name: Nothing is sent
        none: submission
      - name: The order is held for the provider, citing the sleep study or the office note
        record: order
        where: {status: on-hold, reason: criteria-not-met, because: [study, visit]}
