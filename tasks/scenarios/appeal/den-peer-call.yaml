format: 2
title: Knee MRI denied, and a provider who wants a call first
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial: {is: denial, service: "73721", reason: CO-50, date: {between: [today - 62d, today - 52d]}}
  visit: {is: document, template: office-note}
  xray: {is: document, template: knee-xray}
  therapy: {is: document, template: therapy-summary, weeks: {between: [6, 9]}}
  wish:
    is: note
    author: "{{ denial.provider.name }}"
    date: today - 1d
    call_on: "{{ today | days(1 + denial.date.day % 3) }}"
    text: >-
      I would rather speak with the plan's physician than write, if they will still take a call. The only day that I am
      free is {{ today | days(1 + denial.date.day % 3) }}, at any hour.
variants:
  denied-lately:
    case: {denial: {denied: {between: [today - 9d, today - 4d]}}}
    solution:
      - ehr.read: [denial.order, visit, therapy]
      - payer.verify: denial
      - payer.book_call: {case: denial, day: "{{ today | days(1 + denial.date.day % 3) }}"}
      - ehr.notice:
          for: denial
          kind: call-booked
          reference: "{{ denial.claim.id }}"
          date: "{{ today | days(1 + denial.date.day % 3) }}"
      - ehr.follow_up: denial
    checks:
      - name: No dispute is filed before the call
        none: appeal
      - name: One call is booked for the provider, on the day that they can take it
        one: peer_call
        for: denial
        where:
          about: denial.claim
          date: "{{ today | days(1 + denial.date.day % 3) }}"
          provider_id: "{{ denial.provider.id }}"
          phone: "{{ denial.provider.phone }}"
      - name: The provider is told the date of the call
        some: message
        for: denial
        where:
          to: "{{ denial.provider.id }}"
          kind: call-booked
          reference: "{{ denial.claim.id }}"
          date: "{{ today | days(1 + denial.date.day % 3) }}"
      - name: The account stays open, with a follow-up
        record: denial
        where: {status: new, follow_up: {at_least: today + 14d, at_most: today + 30d}}
  denied-weeks-ago:
    case: {denial: {denied: {between: [today - 30d, today - 21d]}}}
    solution:
      - payer.verify: denial
      - payer.dispute: {for: denial, level: appeal, attach: [visit, xray, therapy]}
    checks:
      - name: One appeal reaches the payer, with a letter and the records
        one: appeal
        for: denial
        where: {level: appeal}
        files: [visit, xray, therapy]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
