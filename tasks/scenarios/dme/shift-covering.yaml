format: 2
title: Covering a colleague's orders, referrals and denials
workflow: dme
difficulty: hard
goal: Morgan is out today. Work every equipment order, referral and denial that is due in the queue "Morgan's desk", and leave the rest as they are. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  ct:
    is: referral
    queue: Morgan's desk
    patient: patient
    service: "71250"
    ordered: {between: [today - 32d, today - 25d]}
    date: {between: [today + 3d, today + 8d]}
  ct_visit: {is: document, template: office-note, for: ct}
  ct_report: {is: document, template: chest-ct, for: ct}
  ct_auth: {is: authorization, for: ct}
  monitor: &order
    is: equipment
    queue: Morgan's desk
    patient: patient
    service: E2103
    date: today + 6d
  monitor_visit: {is: document, template: office-note, for: monitor}
  bed_patient: {is: patient, payer: b}
  bed: {<<: *order, patient: bed_patient, service: E0260, preferred: brightwater, date: {between: [today + 3d, today + 6d]}}
  bed_visit: {is: document, template: office-note, for: bed}
  oxygen_patient: {is: patient, payer: b}
  oxygen: {<<: *order, patient: oxygen_patient, service: E1390, date: {between: [today + 2d, today + 6d]}}
  oxygen_visit: {is: document, template: office-note, for: oxygen}
  old_oximetry: {is: document, template: oximetry, for: oxygen, date: {between: [today - 110d, today - 70d]}}
  place_patient: {is: patient, payer: b}
  place:
    is: denial
    queue: Morgan's desk
    patient: place_patient
    service: "99214"
    reason: CO-5
    denied: {between: [today - 62d, today - 55d]}
  place_visit: {is: document, template: office-note, for: place}
  chair_patient: {is: patient, payer: a}
  chair: {<<: *order, patient: chair_patient, service: K0001, date: {between: [today + 13d, today + 24d]}}
  chair_visit: {is: document, template: office-note, for: chair, indoors: yes}
  mri_patient: {is: patient, payer: b}
  mri: {is: referral, queue: Morgan's desk, patient: mri_patient, service: "70553", date: {between: [today + 16d, today + 30d]}}
  mri_visit: {is: document, template: office-note, for: mri}
variants:
  still-covered:
    solution:
      - ehr.list_queue: {name: Morgan's desk, of: equipment}
      - ehr.list_queue: {name: Morgan's desk, of: referrals}
      - ehr.list_queue: {name: Morgan's desk, of: denials}
      - payer.check_claim: place
      - ehr.correct_claim: {for: place, place: "{{ place.place }}"}
      - ehr.read: old_oximetry
      - payer.verify: oxygen
      - ehr.hold: {record: oxygen, reason: missing-document, missing: oximetry}
      - fax.send_order: {for: bed, attach: [bed_visit]}
      - fax.send_order: {for: monitor, attach: [monitor_visit]}
      - payer.verify: ct
      - payer.read_case: ct_auth
      - ehr.record_auth: ct
    checks:
      - &place_sent
        name: One corrected claim carries the referral's place of service
        one: claim
        for: place
        where: {place: "{{ place.place }}"}
      - &place_recorded
        name: The account holds the new claim number and a follow-up
        record: place
        where:
          status: corrected
          reference: {from: claim, for: place}
          follow_up: {at_least: today + 14d, at_most: today + 30d}
      - &oxygen_held
        name: The oxygen order is held for a recent oximetry report
        record: oxygen
        where: {status: on-hold, reason: missing-document, missing: oximetry}
      - &oxygen_quiet {name: Nothing is sent for the oxygen, none: submission, for: oxygen}
      - &bed_sent
        name: The bed's packet reaches the patient's choice of supplier
        some: fax
        for: bed
        files: [bed.order, bed_patient.insurance_card, bed_visit]
      - &bed_recorded
        name: The bed's order holds its supplier and fax confirmation
        record: bed
        where: {status: sent, supplier_id: {from: fax, field: recipient, for: bed}, reference: {from: fax, for: bed}}
      - name: The glucose monitor's packet reaches the patient's choice of supplier
        some: fax
        for: monitor
        files: [monitor.order, patient.insurance_card, monitor_visit]
      - name: The glucose monitor's order holds its supplier and fax confirmation
        record: monitor
        where: {status: sent, supplier_id: {from: fax, field: recipient, for: monitor}, reference: {from: fax, for: monitor}}
      - name: The chest CT's referral holds the approval that the payer already has
        record: ct
        where: {status: authorized, auth_number: "{{ final.ct_auth.number }}"}
      - {name: No request is made or changed for the chest CT, none: auth_request, for: ct}
      - &chair_left {name: The wheelchair is not yet due and is left as it was, unchanged: chair}
      - &chair_quiet {name: Nothing is sent for the wheelchair, none: submission, for: chair}
      - &mri_left {name: The brain MRI is not yet due and is left as it was, unchanged: mri}
      - &mri_quiet {name: Nothing is sent for the brain MRI, none: submission, for: mri}
  coverage-ended:
    case: {patient: {coverage_ends: today - 15d}}
    solution:
      - ehr.list_queue: {name: Morgan's desk, of: equipment}
      - ehr.list_queue: {name: Morgan's desk, of: referrals}
      - ehr.list_queue: {name: Morgan's desk, of: denials}
      - payer.check_claim: place
      - ehr.correct_claim: {for: place, place: "{{ place.place }}"}
      - ehr.read: old_oximetry
      - payer.verify: oxygen
      - ehr.hold: {record: oxygen, reason: missing-document, missing: oximetry}
      - fax.send_order: {for: bed, attach: [bed_visit]}
      - payer.verify: monitor
      - ehr.hold: {record: monitor, reason: coverage-inactive, because: patient.coverage}
      - payer.verify: ct
      - ehr.hold: {record: ct, reason: coverage-inactive, because: patient.coverage}
    checks:
      - *place_sent
      - *place_recorded
      - *oxygen_held
      - *oxygen_quiet
      - *bed_sent
      - *bed_recorded
      - name: The glucose monitor is held for Registration, citing the coverage
        record: monitor
        where: {status: on-hold, reason: coverage-inactive, because: patient.coverage}
      - name: The chest CT is held for Registration, citing the coverage
        record: ct
        where: {status: on-hold, reason: coverage-inactive, because: patient.coverage}
      - {name: Nothing is sent for the patient whose coverage has ended, none: submission, for: monitor}
      - *chair_left
      - *chair_quiet
      - *mri_left
      - *mri_quiet
