format: 2
title: A claim that the payer has paid twice
workflow: remittance
difficulty: medium
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  ann: {is: patient, payer: a}
  ben: {is: patient, payer: a}
  monitor:
    is: claim
    patient: ann
    payment: payment
    paid_before: yes
    service: "93224"
    diagnosis: R00.2
    patient_paid: share
    also: [{code: "99214", modifier: "25"}]
  older: {is: claim, patient: ben, service: "93015", diagnosis: R07.89, patient_paid: share}
  notice: {is: overpayment}
  payment: {is: payment, others: 3}
variants:
  not-noticed:
    case: {notice: {for: older, amount: "31.75"}}
    solution:
      - ehr.check_rates: payment
      - payer.find_notice: monitor
      - ehr.post_claim: {for: monitor, without: [contractual, patient_share]}
      - ehr.refund: {for: monitor, to: payer}
      - ehr.close_batch: payment
    checks:
      - &cash {name: Only the cash is posted again, one: posting, for: monitor, where: {contractual: 0, patient_share: 0}}
      - {name: The payer is refunded its second payment, one: refund, for: monitor, where: {to: payer, amount: "{{ monitor.paid }}"}}
      - &nothing {name: Nothing is sent, none: submission}
      - &closed {name: The batch is closed, record: payment, where: {status: balanced}}
  payer-will-recoup:
    case: {notice: {for: monitor}}
    solution:
      - ehr.check_rates: payment
      - payer.find_notice: monitor
      - ehr.post_claim: {for: monitor, without: [contractual, patient_share]}
      - ehr.close_batch: payment
    checks:
      - *cash
      - {name: Nothing is refunded, none: refund}
      - *nothing
      - *closed
