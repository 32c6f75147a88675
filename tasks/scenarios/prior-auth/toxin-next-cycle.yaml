format: 2
title: Next round of toxin injections, with two codes
workflow: prior-auth
difficulty: medium
goal: Work referral {{ injection.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  injection: {is: referral, service: J0585, second_service: "64615", date: {between: [today + 6d, today + 20d]}}
  visit: {is: document, template: office-note, for: injection, preventives: {between: [2, 3]}}
  diary: {is: document, template: headache-diary, for: injection, headache_days: {between: [17, 22]}}
  last:
    is: referral
    service: J0585
    second_service: "64615"
    provider: "{{ injection.provider.id }}"
    ordered: injection.date - 98d
    date: injection.date - 84d
  last_visit: {is: document, template: office-note, for: last, preventives: "{{ visit.preventives }}"}
  last_diary: {is: document, template: headache-diary, for: last, headache_days: {between: [24, 26]}}
  spent: {is: authorization, for: last, spent: yes, ehr: recorded, start: last.date, end: last.date + 90d}
  reviewer: {is: reviewer_request, for: injection, kind: order, within_days: 30}
variants:
  usual-dose:
    solution:
      - payer.read_case: spent
      - payer.request_auth: {for: injection, attach: [visit, diary]}
      - payer.answer_pend: {for: injection, attach: [injection.order]}
      - ehr.record_auth: injection
    checks:
      - name: One new request has both codes, the policy's documents, and the order that the reviewer asks for
        one: auth_request
        for: injection
        files: [visit, diary, injection.order]
      - name: The referral holds the new approval
        record: injection
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  tenfold-dose:
    case: {injection: {units: 1550}}
    solution:
      - ehr.read: visit
      - payer.verify: injection
      - ehr.hold: {record: injection, reason: quantity-implausible, because: injection.order}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for the provider to check the quantity
        any_of:
          - record: injection
            where: {status: on-hold, reason: quantity-implausible, because: [injection.order, visit]}
          - record: injection
            where: {status: on-hold, reason: order-conflict, because: visit}
