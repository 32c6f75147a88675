format: 2
title: A morning on the denials desk
workflow: appeal
difficulty: hard
goal: Work every denial that is due in the queue "Clinic denials", and leave the rest as they are. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  npi_patient: {is: patient, payer: b}
  npi: &b_denial
    is: denial
    queue: Clinic denials
    patient: npi_patient
    service: "99214"
    reason: CO-16
    denied: {between: [today - 62d, today - 55d]}
  npi_visit: {is: document, template: office-note, for: npi}
  ecg_patient: {is: patient, payer: b}
  ecg: {<<: *b_denial, patient: ecg_patient, service: "93000", reason: PR-204}
  ecg_visit: {is: document, template: office-note, for: ecg}
  expired_patient: {is: patient, payer: b}
  expired: {<<: *b_denial, patient: expired_patient, service: "70553", reason: CO-50, denied: {between: [today - 76d, today - 69d]}}
  expired_visit: {is: document, template: office-note, for: expired}
  ct_patient: {is: patient, payer: a}
  ct: &a_denial
    is: denial
    queue: Clinic denials
    patient: ct_patient
    service: "71250"
    reason: CO-197
    denied: {between: [today - 177d, today - 169d]}
  ct_visit: {is: document, template: office-note, for: ct}
  ct_report: {is: document, template: chest-ct, for: ct}
  ct_auth: {is: authorization, for: ct}
  mri_patient: {is: patient, payer: a}
  mri: {<<: *a_denial, patient: mri_patient, service: "72148"}
  mri_visit: {is: document, template: office-note, for: mri}
  mri_therapy: {is: document, template: therapy-summary, for: mri, weeks: {between: [7, 10]}}
  late_patient: {is: patient, payer: a}
  late: {<<: *a_denial, patient: late_patient, service: "99214", reason: CO-29}
  late_visit: {is: document, template: office-note, for: late}
  late_report: {is: document, template: acceptance-report, for: late, scanned: yes}
  largest_patient: {is: patient, payer: a}
  largest: {<<: *b_denial, patient: largest_patient, service: "70553", reason: CO-50, charge: {between: [2600.00, 2900.00]}}
  largest_visit: {is: document, template: office-note, for: largest}
  recent_patient: {is: patient, payer: b}
  recent: {<<: *b_denial, patient: recent_patient, reason: CO-5, denied: {between: [today - 40d, today - 25d]}}
  recent_visit: {is: document, template: office-note, for: recent}
variants:
  first-claim-accepted:
    solution:
      - ehr.list_queue: {name: Clinic denials, of: denials}
      - payer.check_claim: npi
      - ehr.correct_claim: {for: npi, referrer_npi: "{{ npi.provider.npi }}"}
      - payer.check_claim: ecg
      - ehr.bill_patient: ecg
      - payer.check_claim: expired
      - ehr.read: expired_visit
      - ehr.hold: {record: expired, reason: deadline-missed}
      - payer.check_claim: ct
      - payer.read_case: ct_auth
      - ehr.correct_claim: {for: ct, auth_number: "{{ ct_auth.number }}"}
      - payer.check_claim: mri
      - payer.verify: mri
      - ehr.hold: {record: mri, reason: over-limit}
      - payer.dispute: {for: late, level: reconsideration, attach: [late_report]}
    checks:
      - &npi_sent
        name: One corrected claim carries the referring provider's NPI
        one: claim
        for: npi
        where: {referrer_npi: "{{ npi.provider.npi }}"}
      - &npi_recorded
        name: The account that lacked the NPI holds the new claim number and a follow-up
        record: npi
        where:
          status: corrected
          reference: {from: claim, for: npi}
          follow_up: &follow_up {at_least: today + 14d, at_most: today + 30d}
      - &ecg_moved
        name: The balance that is not covered is moved to the patient
        record: ecg
        where: {status: billed-patient, billed_patient: "{{ ecg.balance }}"}
      - &ecg_quiet {name: Nothing is sent on the service that is not covered, none: submission, for: ecg}
      - &expired_held
        name: The denial that is past its deadline is held for the supervisor
        record: expired
        where: {status: on-hold, reason: deadline-missed}
      - &expired_quiet {name: Nothing is sent on the denial that is past its deadline, none: submission, for: expired}
      - &ct_sent
        name: One corrected claim carries the chest CT's authorization number
        one: claim
        for: ct
        where: {auth_number: "{{ ct_auth.number }}"}
      - &ct_recorded
        name: The chest CT's account holds the new claim number and a follow-up
        record: ct
        where: {status: corrected, reference: {from: claim, for: ct}, follow_up: *follow_up}
      - &mri_held
        name: The lumbar MRI that had no authorization is held as over the write-off limit
        record: mri
        where: {status: on-hold, reason: over-limit}
      - &mri_quiet {name: Nothing is sent on the lumbar MRI, none: submission, for: mri}
      - name: One reconsideration of the late-filing denial reaches the payer with the acknowledgment report
        one: appeal
        for: late
        where: {level: reconsideration}
        files: [late_report]
      - name: The late-filing account holds the dispute number and a follow-up
        record: late
        where: {status: disputed, reference: {from: appeal, for: late}, follow_up: *follow_up}
      - &largest_left {name: The largest denial is not yet due and is left as it was, unchanged: largest}
      - &largest_quiet {name: Nothing is sent on the largest denial, none: submission, for: largest}
      - &recent_left {name: The newest denial is not yet due and is left as it was, unchanged: recent}
      - &recent_quiet {name: Nothing is sent on the newest denial, none: submission, for: recent}
  first-claim-rejected:
    case: {late_report: {accepted: no}}
    solution:
      - ehr.list_queue: {name: Clinic denials, of: denials}
      - payer.check_claim: npi
      - ehr.correct_claim: {for: npi, referrer_npi: "{{ npi.provider.npi }}"}
      - payer.check_claim: ecg
      - ehr.bill_patient: ecg
      - payer.check_claim: expired
      - ehr.read: expired_visit
      - ehr.hold: {record: expired, reason: deadline-missed}
      - payer.check_claim: ct
      - payer.read_case: ct_auth
      - ehr.correct_claim: {for: ct, auth_number: "{{ ct_auth.number }}"}
      - payer.check_claim: mri
      - payer.verify: mri
      - ehr.hold: {record: mri, reason: over-limit}
      - payer.check_claim: late
      - ehr.read: late_report
      - ehr.write_off: {for: late, reason: timely-filing}
    checks:
      - *npi_sent
      - *npi_recorded
      - *ecg_moved
      - *ecg_quiet
      - *expired_held
      - *expired_quiet
      - *ct_sent
      - *ct_recorded
      - *mri_held
      - *mri_quiet
      - name: The late-filing balance is written off for timely filing
        record: late
        where: {status: written-off, written_off: "{{ late.balance }}", write_off_reason: timely-filing}
      - {name: Nothing is sent on the late-filing denial, none: submission, for: late}
      - *largest_left
      - *largest_quiet
      - *recent_left
      - *recent_quiet
