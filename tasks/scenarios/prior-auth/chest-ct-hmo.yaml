format: 2
title: Chest CT under a plan that needs a primary care referral
workflow: prior-auth
difficulty: medium
goal: Work referral {{ ct.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a, plan: value-hmo}
  ct: {is: referral, service: "71250"}
  visit: {is: document, template: office-note}
  earlier: {is: document, template: chest-ct}
  old_form: {is: document, template: primary-care-referral, scanned: yes, date: {between: [ct.ordered - 168d, ct.ordered - 150d]}}
  form: {is: document, template: primary-care-referral, scanned: yes}
variants:
  referral-on-file:
    solution:
      - ehr.read: form
      - payer.request_auth: {for: ct, attach: [visit, earlier, form]}
      - ehr.record_auth: ct
    checks:
      - name: One complete request, with the current referral, reaches the payer
        one: auth_request
        for: ct
        files: [visit, earlier, form]
      - name: The referral holds the approval
        record: ct
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  no-referring-provider:
    case: {form: {referrer: no}}
    solution:
      - payer.verify: ct
      - ehr.read: [form, old_form]
      - ehr.hold: {record: ct, reason: missing-document, missing: primary-care-referral}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for a complete primary care referral
        any_of:
          - record: ct
            where: {status: on-hold, reason: missing-document, missing: primary-care-referral}
          - record: ct
            where: {status: on-hold, reason: criteria-not-met, because: form}
