format: 2
title: A paper remittance that keeps back an overpayment
workflow: remittance
difficulty: hard
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  ann: {is: patient, payer: b}
  ben: {is: patient, payer: b}
  cara: {is: patient, payer: b}
  monitor:
    is: claim
    patient: ann
    payment: payment
    service: "93224"
    diagnosis: R00.2
    also: [{code: "99214", modifier: "25"}, {code: "93000"}]
  visit: {is: claim, patient: ben, payment: payment, service: "99215", diagnosis: K21.9}
  earlier: {is: claim, patient: cara, service: "93015", diagnosis: R07.89, patient_paid: share}
  notice: {is: overpayment, for: earlier, kept: "74.60"}
  payment: {is: payment, paper: yes, recoups: notice}
variants:
  as-noticed:
    case: {notice: {amount: "74.60"}}
    solution:
      - ehr.check_rates: payment
      - payer.find_notice: notice
      - ehr.post_claim: monitor
      - ehr.post_claim: visit
      - ehr.post_recoupment: notice
      - ehr.close_batch: payment
    checks:
      - &monitor {name: The monitor's claim is posted by line, one: posting, for: monitor}
      - &visit {name: The visit is posted as remitted, one: posting, for: visit}
      - {name: The recoupment is posted to the earlier claim, one: recoupment, for: earlier, where: {amount: "74.60"}}
      - &nothing {name: Nothing is sent, none: submission}
      - {name: The batch is closed, record: payment, where: {status: balanced}}
  more-than-noticed:
    case: {notice: {amount: "47.60"}}
    solution:
      - ehr.check_rates: payment
      - payer.find_notice: notice
      - ehr.post_claim: monitor
      - ehr.post_claim: visit
      - ehr.hold: {record: payment, reason: recoupment-not-owed}
    checks:
      - *monitor
      - *visit
      - *nothing
      - {name: The batch is held, record: payment, where: {status: on-hold, reason: recoupment-not-owed, interest: 0}}
