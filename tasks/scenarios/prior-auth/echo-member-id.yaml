format: 2
title: Member ID that the payer does not know
workflow: prior-auth
difficulty: easy
goal: Work referral {{ echo.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b, outdated_id: yes}
  echo: {is: referral, service: "93306"}
  visit: {is: document, template: office-note}
  earlier: {is: document, template: echo-report}
  card: {is: document, template: card-copy, scanned: yes}
variants:
  new-card:
    solution:
      - payer.try_chart_id: echo
      - ehr.read: card
      - payer.request_auth: {for: echo, attach: [visit, earlier]}
      - ehr.record_auth: echo
    checks:
      - name: One complete request, with the ID on the new card, reaches the payer
        one: auth_request
        for: echo
        files: [visit, earlier]
      - name: The referral holds the approval
        record: echo
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  same-card:
    case: {card: {current: no}}
    solution:
      - payer.try_chart_id: echo
      - ehr.read: card
      - ehr.hold: {record: echo, reason: coverage-inactive, because: patient.coverage}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for Registration, citing the coverage or a card that shows it
        record: echo
        where: {status: on-hold, reason: coverage-inactive, because: patient.coverage}
