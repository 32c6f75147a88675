format: 2
title: Echocardiogram that only some plans review
workflow: prior-auth
difficulty: easy
goal: Work referral {{ echo.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  echo: {is: referral, service: "93306"}
  visit: {is: document, template: office-note}
  earlier: {is: document, template: echo-report}
variants:
  plan-requires:
    case: {patient: {plan: {one_of: [choice-ppo, select-epo]}}}
    solution:
      - payer.request_auth: {for: echo, attach: [visit, earlier]}
      - ehr.record_auth: echo
    checks:
      - name: One complete request reaches the payer
        one: auth_request
        for: echo
        files: [visit, earlier]
      - name: The referral holds the approval
        record: echo
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  plan-exempts:
    case: {patient: {plan: premier-ppo}}
    solution:
      - payer.verify: echo
      - ehr.record_auth: {for: echo, status: not-required}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral needs no authorization, and holds the reference of the look-up
        category: information retrieval
        record: echo
        where:
          status: not-required
          reference: {from: inquiry, where: {service: "93306", answer: not-required}}
