format: 2
title: A parent who paid too much at a child's visit
workflow: remittance
difficulty: medium
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  child: {is: patient, payer: a, age: {between: [8, 14]}}
  earlier: {is: claim, patient: child, service: "99214", diagnosis: J45.20, patient_paid: share}
  test:
    is: claim
    patient: child
    payment: payment
    unmatched: yes
    service: "94010"
    diagnosis: J45.20
    also: [{code: "99214", modifier: "25"}]
    patient_paid: share + 45
  payment: {is: payment, others: 3}
variants:
  nothing-else-owed:
    solution:
      - ehr.check_rates: payment
      - ehr.post_claim: test
      - ehr.read_accounts: test
      - ehr.refund: {for: test, to: guarantor}
      - ehr.close_batch: payment
    checks:
      - &posted {name: The claim is posted by line, one: posting, for: test}
      - {name: The guarantor is refunded the credit, one: refund, for: test, where: {to: guarantor, amount: 45}}
      - &nothing {name: Nothing is sent, none: submission}
      - &closed {name: The batch is closed, record: payment, where: {status: balanced}}
  owes-on-another:
    case: {earlier: {patient_paid: "5.00"}}
    solution:
      - ehr.check_rates: payment
      - ehr.post_claim: test
      - ehr.read_accounts: test
      - ehr.close_batch: payment
    checks:
      - *posted
      - {name: Nothing is refunded, none: refund}
      - *nothing
      - *closed
