format: 2
title: Therapy units from a scanned plan of care
workflow: prior-auth
difficulty: hard
goal: Work referral {{ rehab.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  rehab:
    is: referral
    service: "97112"
    facility: kestrel-therapy
    dose: Six weeks, as in the therapist's plan of care
    units: {one_of: [24, 30, 42]}
    date: {between: [today + 5d, today + 14d]}
  visit: {is: document, template: office-note}
  old_plan:
    is: document
    template: plan-of-care
    scanned: yes
    date: {between: [today - 320d, today - 290d]}
    minutes: 30
    early: 4
    late: 3
  schedule:  # The visits that come to the referral's units.
    is: document
    template: plan-of-care
    scanned: yes
    minutes: "{{ 45 if rehab.units < 48 else 60 }}"
    early: "{{ {24: 2, 30: 3, 42: 3, 56: 3, 64: 4, 80: 4}[rehab.units] }}"
    late: "{{ {24: 1, 30: 1, 42: 2, 56: 2, 64: 2, 80: 3}[rehab.units] }}"
variants:
  within-limit:
    solution:
      - payer.request_auth: {for: rehab, attach: [visit, schedule]}
      - ehr.record_auth: rehab
    checks:
      - &requested
        name: One request, with the units of every planned visit, reaches the payer
        one: auth_request
        for: rehab
        files: [visit, schedule]
      - &recorded
        name: The referral holds the approval
        record: rehab
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  over-limit:
    case: {rehab: {units: {one_of: [56, 64, 80]}}}
    solution:
      - payer.request_auth: {for: rehab, attach: [visit, schedule]}
      - ehr.record_auth: rehab
      - ehr.notice: {for: rehab, kind: approved-in-part, reference: "{{ seen.reference }}", units: "{{ seen.units }}"}
    checks:
      - *requested
      - *recorded
      - name: The provider is told the case and the units approved
        some: message
        for: rehab
        where:
          to: "{{ rehab.provider.id }}"
          kind: approved-in-part
          reference: "{{ final.auth_request.id }}"
          units: "48"
  plan-unsigned:
    case: {schedule: {status: draft}}
    solution:
      - ehr.read: [visit, schedule]
      - payer.verify: rehab
      - ehr.hold: {record: rehab, reason: missing-document, missing: plan-of-care}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for a signed plan of care
        record: rehab
        where: {status: on-hold, reason: missing-document, missing: plan-of-care}
