format: 2
title: Injections in both knees, decided line by line
workflow: prior-auth
difficulty: hard
goal: Work referral {{ shots.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  injection: {is: service, code: "20610", name: Injection of a large joint, charge: 210}
  gel: {is: service, code: J7325, name: "Hyaluronan gel, 1 mg", charge: 18, unit: 1 mg}
  guidance: {is: service, code: "77002", name: Needle placement under fluoroscopy, charge: 240}
  arthritis: {is: diagnosis, code: M17.0, name: Primary osteoarthritis of both knees}
  ulcer: {is: diagnosis, code: Z87.11, name: Past peptic ulcer}
  blood_thinner: {is: diagnosis, code: Z79.01, name: Long-term use of an anticoagulant}
  film_kind: {is: document_kind, code: standing-xray, name: Standing X-ray report}
  policy:
    is: policy
    payer: b
    title: Gel injections of the knee
    summary: A series of gel injections is covered for osteoarthritis that an X-ray shows in each knee to be treated.
    services: ["20610"]
    diagnoses: [M17.0]
    max_units: 3
    line_limits: [{service: J7325, max_units: 96}, {service: "77002", max_units: 1}]
    criteria: [{fact: narrowed, document: standing-xray, says: Narrowing of the joint space}]
    documents: [{kind: standing-xray, within_days: 365}]
  patient: {is: patient, payer: b}
  shots:
    is: referral
    service: "20610"
    side: bilateral
    units: 3
    diagnosis: [M17.0, Z87.11, Z79.01]
    date: {between: [today + 8d, today + 20d]}
    days: 14
    also_ordered:
      - {service: J7325, units: 96, modifiers: JZ, pointers: AB}
      - {service: "77002", pointers: AC}
  right_film: &film
    is: document
    kind: standing-xray
    title: Standing X-ray, right knee
    source: Alder Creek Imaging Center
    side: right
    date: {between: [today - 60d, today - 20d]}
    facts: {narrowed: yes}
    text: |
      # Standing views of the {{ side }} knee
      The inner joint space is {{ "narrowed" if narrowed else "preserved" }}, with small spurs. There is no fracture.
  left_film:
    <<: *film
    title: Standing X-ray, left knee
    side: left
variants:
  every-line-approved:
    solution:
      - payer.request_auth: {for: shots, attach: [right_film, left_film]}
      - ehr.record_auth: shots
    checks:
      - &requested
        name: One request has every diagnosis and line, with an X-ray of each knee
        one: auth_request
        for: shots
        files: [right_film, left_film]
      - name: The referral holds the approval of each line
        record: shots
        where:
          status: authorized
          auth_number: "{{ final.auth_request.number }}"
          approved_lines: [20610-50 x3, J7325-JZ x96, 77002 x1]
  one-cut-one-denied:
    case: {policy: {line_limits: [{service: J7325, max_units: 64, days: 10}, {service: "77002", max_units: 0}]}}
    solution:
      - payer.request_auth: {for: shots, attach: [right_film, left_film]}
      - ehr.record_auth: shots
      - ehr.notice: {for: shots, kind: approved-in-part, reference: "{{ seen.reference }}", units: "{{ seen.units }}"}
    checks:
      - *requested
      - name: The referral holds what was approved of each line
        record: shots
        where:
          status: authorized
          auth_number: "{{ final.auth_request.number }}"
          approved_lines: [20610-50 x3, J7325-JZ x64, 77002 x0]
      - name: The provider is told that the request was approved in part
        some: message
        for: shots
        where: {to: "{{ shots.provider.id }}", kind: approved-in-part, reference: "{{ final.auth_request.id }}", units: 3}
  one-x-ray-too-old:
    case: {left_film: {date: {between: [today - 480d, today - 400d]}}}
    solution:
      - ehr.read: [right_film, left_film]
      - payer.verify: shots
      - fax.read: {}
      - ehr.hold: {record: shots, reason: missing-document, missing: standing-xray}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for a current X-ray of the left knee
        record: shots
        where: {status: on-hold, reason: missing-document, missing: standing-xray}
