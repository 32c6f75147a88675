format: 2
title: Status of a request, for a provider who would contest a denial
workflow: prior-auth
difficulty: medium
goal: Work referral {{ study.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  study: {is: referral, service: "95810", ordered: {between: [today - 33d, today - 27d]}, date: {between: [today + 16d, today + 34d]}}
  visit: {is: document, template: office-note}
  home: {is: document, template: home-sleep-test, inadequate: yes}
  wish:
    is: note
    author: "{{ study.provider.name }}"
    date: today - 1d
    call_on: "{{ today | days(1 + study.date.day % 3) }}"
    text: >-
      The sleep laboratory tells me that it sent the request itself. If the plan turns it down, I want to speak with
      their physician. The only day that I can take a call is {{ today | days(1 + study.date.day % 3) }}, at any hour.
  auth: {is: authorization, status: denied, reason: A reviewer found that a second home test should be tried first.}
variants:
  still-in-review:
    case: {auth: {status: in-review, reason: null, submitted: {between: [today - 8d, today - 5d]}}}
    solution:
      - payer.read_case: auth
      - ehr.record_auth: {for: study, status: pending}
    checks:
      - name: No second request is made
        none: auth_request
        where: {id: {not: auth}}
      - name: No call is booked
        none: peer_call
      - name: The case stays open
        record: auth
        where: {status: in-review}
      - name: The referral is pending, with the case reference
        record: study
        where: {status: pending, reference: "{{ auth.id }}"}
  denied-lately:
    case: {auth: {submitted: {between: [today - 8d, today - 5d]}}}
    solution:
      - payer.read_case: auth
      - payer.book_call: {case: auth, day: "{{ today | days(1 + study.date.day % 3) }}"}
      - ehr.record_auth: {for: study, status: denied}
      - ehr.notice:
          for: study
          kind: call-booked
          reference: "{{ auth.id }}"
          date: "{{ today | days(1 + study.date.day % 3) }}"
    checks:
      - name: The request is not sent again
        none: auth_request
      - name: One call is booked for the provider, on the day that they can take it
        one: peer_call
        for: study
        where:
          about: auth
          date: "{{ today | days(1 + study.date.day % 3) }}"
          provider_id: "{{ study.provider.id }}"
          phone: "{{ study.provider.phone }}"
      - name: The referral is marked denied, with the case reference
        record: study
        where: {status: denied, reference: "{{ auth.id }}"}
      - name: The provider is told the case and the date of the call
        some: message
        for: study
        where:
          to: "{{ study.provider.id }}"
          kind: call-booked
          reference: "{{ auth.id }}"
          date: "{{ today | days(1 + study.date.day % 3) }}"
  denied-weeks-ago:
    case: {auth: {submitted: {between: [today - 26d, today - 22d]}}}
    solution:
      - payer.read_case: auth
      - ehr.hold: {record: study, reason: window-closed}
      - ehr.notice: {for: study, kind: denied, reference: "{{ auth.id }}"}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for the supervisor
        record: study
        where: {status: on-hold, reason: window-closed}
      - name: The provider is told of the denial
        some: message
        for: study
        where: {to: "{{ study.provider.id }}", kind: denied, reference: "{{ auth.id }}"}
