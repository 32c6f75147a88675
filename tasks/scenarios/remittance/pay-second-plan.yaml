format: 2
title: A patient's share that another plan may owe
workflow: remittance
difficulty: medium
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  ann: {is: patient, payer: a, age: {between: [66, 72]}}
  stress:
    is: claim
    patient: ann
    payment: payment
    unmatched: yes
    service: "93015"
    diagnosis: R07.89
    date: {between: [today - 34d, today - 24d]}
  second: {is: coverage, patient: ann, payer: b}
  payment: {is: payment, others: 3}
variants:
  began-before:
    case: {second: {start: {between: [stress.date - 25d, stress.date - 4d]}}}
    solution:
      - ehr.check_rates: payment
      - ehr.post_claim: {for: stress, without: patient_share}
      - ehr.close_batch: payment
    checks:
      - {name: The patient's share is left for the second plan, one: posting, for: stress, where: {patient_share: 0}}
      - &nothing {name: Nothing is sent, none: submission}
      - &closed {name: The batch is closed, record: payment, where: {status: balanced}}
  began-after:
    case: {second: {start: {between: [stress.date + 4d, stress.date + 14d]}}}
    solution:
      - ehr.check_rates: payment
      - ehr.post_claim: stress
      - ehr.close_batch: payment
    checks:
      - {name: The patient's share is moved to the patient, one: posting, for: stress}
      - *nothing
      - *closed
