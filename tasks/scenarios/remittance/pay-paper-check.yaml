format: 2
title: A paper remittance, and a deposit that may be short
workflow: remittance
difficulty: easy
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  ann: {is: patient, payer: a}
  ben: {is: patient, payer: a}
  visit: {is: claim, patient: ann, payment: payment, service: "99214", diagnosis: E11.9}
  biopsy:
    is: claim
    patient: ben
    payment: payment
    service: "11102"
    diagnosis: D48.5
    also: [{code: "99214", modifier: "25"}]
  payment: {is: payment, paper: yes}
variants:
  balances:
    solution:
      - ehr.check_rates: payment
      - ehr.post_claim: visit
      - ehr.post_claim: biopsy
      - ehr.close_batch: payment
    checks:
      - {name: The visit is posted as remitted, one: posting, for: visit}
      - {name: The biopsy and its visit are posted by line, one: posting, for: biopsy}
      - {name: Nothing is sent, none: submission}
      - {name: The batch is closed, record: payment, where: {status: balanced}}
  deposit-short:
    case: {payment: {short_by: {one_of: ["0.90", "1.80", "9.00"]}}}
    solution:
      - ehr.hold: {record: payment, reason: out-of-balance}
    checks:
      - {name: Nothing is sent, none: submission}
      - name: The batch is held, with nothing posted
        record: payment
        where: {status: on-hold, reason: out-of-balance, entries: 0, interest: 0}
