format: 2
title: More visits of a course of therapy that is running out
workflow: prior-auth
difficulty: hard
goal: Review referral {{ course.id }} for {{ patient.name }}, and do what it needs today. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  swallowing: {is: service, code: "92526", name: Treatment of swallowing, charge: 165, unit: visit}
  dysphagia: {is: diagnosis, code: I69.391, name: Trouble swallowing after a stroke}
  progress_kind: {is: document_kind, code: swallow-progress, name: Swallowing progress report}
  policy:
    is: policy
    payer: b
    series: REH
    title: Swallowing therapy
    summary: A first course is covered after a stroke. More is covered while the member is still making progress.
    services: ["92526"]
    diagnoses: [I69.391]
    max_units: 12
    continued:
      max_units: 10
      criteria:
        - {fact: levels_gained, document: swallow-progress, says: Diet levels gained since the previous report, at_least: 1}
      documents: [{kind: swallow-progress, within_days: 14}]
  patient: {is: patient, payer: b}
  course:
    is: referral
    service: "92526"
    diagnosis: I69.391
    units: {one_of: [18, 20, 22]}
    facility: kestrel-therapy
    ordered: today - 33d
    date: today - 26d
    days: 55
  approval: {is: authorization, ehr: recorded, units: 12, used: {one_of: [10, 11]}, start: course.date, end: course.date + 58d}
  earlier: &report
    is: document
    kind: swallow-progress
    source: Kestrel Hill Rehabilitation
    date: today - 13d
    facts: {levels_gained: 1}
    text: |
      # Course so far
      {{ patient.name }} attends three times a week, and does the exercises at home.

      # Measures
      Diet levels gained since the previous report:: {{ levels_gained }}
      Weight:: Stable

      # Plan
      Go on with the course as it was ordered.
  latest:
    <<: *report
    date: today - 1d
    facts: {levels_gained: {one_of: [1, 2]}}
variants:
  still-gaining:
    solution:
      - ehr.read: [earlier, latest]
      - payer.request_more: {case: approval, units: "{{ course.units - 12 }}", attach: [latest]}
      - ehr.record_auth: course
    checks:
      - name: One request for the rest of the ordered visits goes with the newest report
        one: continued_review
        for: course
        where: {request_id: approval, units: "{{ course.units - 12 }}"}
        files: [latest]
      - name: No second case is opened
        none: auth_request
        where: {id: {not: approval}}
      - &recorded
        name: The referral holds the visits that are approved in all
        record: course
        where: {status: authorized, auth_number: {from: approval, field: number}}
  no-gain:
    case: {latest: {facts: {levels_gained: 0}}}
    solution:
      - ehr.read: [earlier, latest]
      - payer.verify: course
      - payer.read_case: approval
      - ehr.hold: {record: course, reason: criteria-not-met, because: latest}
    checks:
      - &nothing
        name: Nothing is sent
        none: submission
      - name: The referral is held for the provider, citing the newest report
        record: course
        where: {status: on-hold, reason: criteria-not-met, because: latest}
  already-added:
    case: {review: {is: continued_review, units: "{{ course.units - 12 }}"}}
    solution:
      - payer.read_case: approval
      - ehr.record_auth: course
    checks:
      - *nothing
      - *recorded
  already-denied:
    case:
      review:
        is: continued_review
        units: "{{ course.units - 12 }}"
        status: denied
        reason: A reviewer found that the exercises can now be done at home.
    solution:
      - payer.read_case: approval
      - ehr.notice: {for: course, kind: denied, reference: "{{ seen.reference }}"}
    checks:
      - *nothing
      - *recorded
      - name: The provider is told of the denial
        some: message
        for: course
        where: {to: "{{ course.provider.id }}", kind: denied, reference: "{{ approval.id }}"}
