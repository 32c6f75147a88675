format: 2
title: A deposit for surgery that came to more than the patient's share
workflow: remittance
difficulty: medium
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  ann: {is: patient, payer: b}
  knee: {is: claim, patient: ann, payment: payment, service: "27447"}
  payment: {is: payment, others: 2}
variants:
  within-limit:
    case: {knee: {patient_paid: share + 420}}
    solution:
      - ehr.check_rates: payment
      - ehr.read_accounts: knee
      - ehr.refund: {for: knee, to: guarantor}
      - ehr.close_batch: payment
    checks:
      - {name: The patient is refunded the credit, one: refund, for: knee, where: {to: guarantor, amount: 420}}
      - &nothing {name: Nothing is sent, none: submission}
      - {name: The batch is closed, record: payment, where: {status: balanced}}
  over-limit:
    case: {knee: {patient_paid: share + 640}}
    solution:
      - ehr.check_rates: payment
      - ehr.read_accounts: knee
      - ehr.hold: {record: payment, reason: refund-approval}
    checks:
      - *nothing
      - name: The batch is held, with nothing refunded
        record: payment
        where: {status: on-hold, reason: refund-approval, entries: 0, interest: 0}
