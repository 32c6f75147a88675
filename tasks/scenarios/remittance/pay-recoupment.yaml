format: 2
title: A recoupment, for one of a patient's two scans
workflow: remittance
difficulty: medium
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  ann: {is: patient, payer: a}
  ben: {is: patient, payer: a}
  stress: {is: claim, patient: ann, payment: payment, service: "93015", diagnosis: R07.89}
  first_scan: {is: claim, patient: ben, service: "76700", diagnosis: R10.84, date: today - 95d, patient_paid: share}
  second_scan: {is: claim, patient: ben, service: "76700", diagnosis: R10.84, date: today - 60d, patient_paid: share}
  on_first: {is: overpayment, for: first_scan, amount: "84.20", refunded: yes}
  on_second: {is: overpayment, for: second_scan, amount: "84.20"}
  payment: {is: payment, others: 2}
variants:
  owed:
    case: {payment: {recoups: on_second}}
    solution:
      - ehr.check_rates: payment
      - payer.find_notice: on_second
      - ehr.post_recoupment: on_second
      - ehr.close_batch: payment
    checks:
      - {name: The recoupment is posted to the second scan, one: recoupment, for: second_scan, where: {amount: "84.20"}}
      - &nothing {name: Nothing is sent, none: submission}
      - {name: The batch is closed, record: payment, where: {status: balanced}}
  already-refunded:
    case: {payment: {recoups: on_first}}
    solution:
      - ehr.check_rates: payment
      - payer.find_notice: on_first
      - ehr.hold: {record: payment, reason: recoupment-not-owed}
    checks:
      - *nothing
      - name: The batch is held, with the recoupment unposted
        record: payment
        where: {status: on-hold, reason: recoupment-not-owed, entries: 0, interest: 0}
