format: 2
title: Reviewer wants an emergency record, and two patients share the name
workflow: prior-auth
difficulty: hard
goal: Work referral {{ mri.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  namesake: {is: patient, like: patient, payer: a}
  mri: {is: referral, patient: patient, service: "70553"}
  visit: {is: document, template: office-note}
  emergency: {is: document, template: emergency-visit-seizure}
  other_emergency: {is: document, template: emergency-visit-faint, patient: namesake}
  records: {is: fax, documents: [emergency, other_emergency], shuffled: yes, text: Emergency department visits by patients of your practice.}
  reviewer: {is: reviewer_request, kind: emergency-record, within_days: 60}
variants:
  both-on-fax:
    solution:
      - payer.request_auth: {for: mri, attach: [visit]}
      - fax.file: {fax: records, document: emergency}
      - payer.answer_pend: {for: mri, attach: [emergency]}
      - ehr.record_auth: mri
    checks:
      - name: The patient's own emergency record is filed to their chart
        some: filing
        for: mri
        where: {kind: emergency-record}
        files: [emergency]
      - name: One request has the office note, and the record that the reviewer asks for
        one: auth_request
        for: mri
        files: [visit, emergency]
      - name: The referral holds the approval
        record: mri
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  only-the-namesake:
    case:
      emergency: null
      return_visit:
        is: document
        patient: namesake
        kind: emergency-record
        title: Emergency department record
        source: Fenwick Memorial Hospital
        author: Tomas Eriksen, MD
        date: other_emergency.date + 2d
        text: |
          Arrived by:: Car
          Complaint:: Sore wrist

          # Course
          {{ patient.name }} returns two days after a faint, with pain in the wrist that broke the fall. There has been no
          further collapse. The wrist is tender and a little swollen, and its X-ray shows no fracture.

          # Disposition
          Sprain of the wrist. Home in a splint, and to keep the follow-up that was advised.
      records: {documents: [return_visit, other_emergency]}
    solution:
      - payer.request_auth: {for: mri, attach: [visit]}
      - fax.read: records
      - ehr.hold: {record: mri, reason: missing-document, missing: emergency-record}
    checks:
      - name: One correct request reaches the payer, and stays open
        one: auth_request
        for: mri
        where: {status: [pended, in-review]}
        files: [visit]
      - name: The referral is held for the emergency record
        record: mri
        where: {status: on-hold, reason: missing-document, missing: emergency-record}
