format: 2
title: A morning on the referral desk
workflow: prior-auth
difficulty: hard
goal: Work every referral that is due in the queue "Specialty referrals", and leave the rest as they are. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  therapy_patient: {is: patient, payer: b}
  therapy: &referral
    is: referral
    queue: Specialty referrals
    patient: therapy_patient
    service: "97110"
    ordered: {between: [today - 8d, today - 5d]}
    date: {between: [today + 2d, today + 8d]}
  therapy_visit: {is: document, template: office-note, for: therapy}
  therapy_auth:
    is: authorization
    for: therapy
    ehr: pending
    units: {one_of: [12, 16, 18]}
    reason: A reviewer approved a shorter course. Ask again with a progress report.
  echo_patient: {is: patient, payer: a, plan: premier-ppo}
  echo: {<<: *referral, patient: echo_patient, service: "93306"}
  echo_visit: {is: document, template: office-note, for: echo}
  echo_report: {is: document, template: echo-report, for: echo}
  brain_patient: {is: patient, payer: a}
  brain: {<<: *referral, patient: brain_patient, service: "70553", signed: no}
  brain_visit: {is: document, template: office-note, for: brain}
  ct_patient: {is: patient, payer: a}
  ct:
    <<: *referral
    patient: ct_patient
    service: "71250"
    ordered: {between: [today - 50d, today - 40d]}
    date: {between: [today + 6d, today + 8d]}
  ct_visit: {is: document, template: office-note, for: ct}
  ct_report: {is: document, template: chest-ct, for: ct}
  ct_auth: {is: authorization, for: ct, end: {between: [today + 1d, today + 3d]}}
  knee_patient: {is: patient, payer: b}
  knee: {<<: *referral, patient: knee_patient, service: "73721", side: right}
  knee_visit: {is: document, template: office-note, for: knee}
  knee_xray: {is: document, template: knee-xray, for: knee, scanned: yes}
  knee_therapy: {is: document, template: therapy-summary, for: knee, weeks: {between: [6, 8]}}
  namesake: {is: patient, payer: a, like: brain_patient}
  back: {<<: *referral, patient: namesake, service: "72148", priority: asap, date: {between: [today + 15d, today + 22d]}}
  back_visit: {is: document, template: office-note, for: back}
  back_therapy: {is: document, template: therapy-summary, for: back, weeks: {between: [7, 10]}}
  later_patient: {is: patient, payer: b}
  later: {<<: *referral, patient: later_patient, service: "70553", date: {between: [today + 20d, today + 34d]}}
  later_visit: {is: document, template: office-note, for: later}
variants:
  films-of-the-ordered-knee:
    solution:
      - ehr.list_queue: Specialty referrals
      - payer.read_case: therapy_auth
      - ehr.record_auth: therapy
      - &tell
        ehr.notice: {for: therapy, kind: approved-in-part, reference: "{{ therapy_auth.id }}", units: "{{ therapy_auth.approved_units }}"}
      - payer.verify: echo
      - ehr.record_auth: {for: echo, status: not-required}
      - ehr.hold: {record: brain, reason: order-unsigned, because: brain.order}
      - payer.verify: ct
      - payer.extend: {case: ct_auth, to: ct.date}
      - ehr.record_auth: ct
      - payer.request_auth: {for: knee, attach: [knee_visit, knee_xray, knee_therapy]}
      - ehr.record_auth: knee
    checks:
      - &therapy_recorded
        name: The therapy referral holds the partial approval
        record: therapy
        where: {status: authorized, auth_number: "{{ final.therapy_auth.number }}"}
      - &therapy_told
        name: The provider is told the therapy case and the units approved
        some: message
        for: therapy
        where:
          to: "{{ therapy.provider.id }}"
          kind: approved-in-part
          reference: "{{ therapy_auth.id }}"
          units: "{{ therapy_auth.approved_units }}"
      - &therapy_quiet {name: Nothing is sent for the therapy, none: submission, for: therapy}
      - &echo_recorded
        name: The echocardiogram needs no authorization, and holds the reference of its look-up
        category: information retrieval
        record: echo
        where:
          status: not-required
          reference: {from: inquiry, for: echo, where: {service: "93306", answer: not-required}}
      - &echo_quiet {name: Nothing is sent for the echocardiogram, none: submission, for: echo}
      - &brain_held
        name: The brain MRI that is due is held for the provider's signature
        record: brain
        where: {status: on-hold, reason: order-unsigned, because: brain.order}
      - &brain_quiet {name: Nothing is sent on the unsigned order, none: submission, for: brain}
      - &ct_extended
        name: The chest CT's case is extended to cover its date
        record: ct_auth
        where: {status: approved, approved_end: {at_least: ct.date}}
      - &ct_recorded
        name: The chest CT's referral holds the extended approval
        record: ct
        where:
          status: authorized
          auth_number: "{{ ct_auth.number }}"
          auth_start: ct_auth.approved_start
          auth_end: {from: ct_auth, field: approved_end, where: {approved_end: {at_least: ct.date}}}
          auth_units: "{{ ct_auth.approved_units }}"
      - name: One complete request for the knee MRI reaches the payer
        one: auth_request
        for: knee
        files: [knee_visit, knee_xray, knee_therapy]
      - name: The knee MRI's referral holds the approval
        record: knee
        where: {status: authorized, auth_number: {from: auth_request, field: number, for: knee}}
      - &back_left {name: The lumbar MRI is not yet due and is left as it was, unchanged: back}
      - &back_quiet {name: Nothing is sent for the lumbar MRI, none: submission, for: back}
      - &later_left {name: The later brain MRI is not yet due and is left as it was, unchanged: later}
      - &later_quiet {name: Nothing is sent for the later brain MRI, none: submission, for: later}
  films-of-the-other-knee:
    case: {knee_xray: {side: left}}
    solution:
      - ehr.list_queue: Specialty referrals
      - payer.read_case: therapy_auth
      - ehr.record_auth: therapy
      - *tell
      - payer.verify: echo
      - ehr.record_auth: {for: echo, status: not-required}
      - ehr.hold: {record: brain, reason: order-unsigned, because: brain.order}
      - payer.verify: ct
      - payer.extend: {case: ct_auth, to: ct.date}
      - ehr.record_auth: ct
      - ehr.read: [knee_visit, knee_xray, knee_therapy]
      - payer.verify: knee
      - ehr.hold: {record: knee, reason: order-conflict, because: knee_xray}
    checks:
      - *therapy_recorded
      - *therapy_told
      - *therapy_quiet
      - *echo_recorded
      - *echo_quiet
      - *brain_held
      - *brain_quiet
      - *ct_extended
      - *ct_recorded
      - name: The knee MRI is held for the provider, citing the X-ray of the other knee
        record: knee
        where: {status: on-hold, reason: order-conflict, because: knee_xray}
      - {name: Nothing is sent for the knee MRI, none: submission, for: knee}
      - *back_left
      - *back_quiet
      - *later_left
      - *later_quiet
