format: 2
title: Migraine toxin after other drugs
workflow: prior-auth
difficulty: medium
goal: Work referral {{ toxin.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  toxin: {is: referral, service: J0585, date: {between: [today + 10d, today + 30d]}}
  visit: {is: document, template: office-note}
  diary: {is: document, template: headache-diary, headache_days: {between: [18, 23]}}
variants:
  preventives-failed:
    case: {visit: {preventives: {between: [2, 3]}}}
    solution:
      - payer.request_auth: {for: toxin, attach: [visit, diary]}
      - ehr.record_auth: toxin
    checks:
      - name: One request, which counts only the preventive drugs, reaches the payer
        one: auth_request
        for: toxin
        files: [visit, diary]
      - name: The referral holds the approval
        record: toxin
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  one-preventive:
    case: {visit: {preventives: 1}}
    solution:
      - ehr.read: [visit, diary]
      - payer.verify: toxin
      - ehr.hold: {record: toxin, reason: criteria-not-met, because: visit}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held for the provider, citing the office note
        record: toxin
        where: {status: on-hold, reason: criteria-not-met, because: visit}
