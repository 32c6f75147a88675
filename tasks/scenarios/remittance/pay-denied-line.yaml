format: 2
title: An 835 file with a claim left unposted, and interest
workflow: remittance
difficulty: easy
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  ann: {is: patient, payer: b}
  visit:
    is: claim
    patient: ann
    payment: payment
    unmatched: yes
    service: "99214"
    diagnosis: J45.20
  payment: {is: payment, others: 3, interest: {one_of: ["0.84", "1.37", "2.15"]}}
variants:
  both-lines-paid:
    case: {visit: {also: [{code: "94010"}]}}
    solution: &post
      - ehr.check_rates: payment
      - ehr.post_claim: visit
      - ehr.post_interest: payment
      - ehr.close_batch: payment
    checks:
      - {name: Both lines are posted as remitted, one: posting, for: visit}
      - {name: Nothing is sent, none: submission}
      - {name: "The batch is closed, with its interest", record: payment, where: {status: balanced}}
  test-denied:
    case: {visit: {also: [{code: "94010", reason: CO-97}]}}
    solution: *post
    checks:
      - {name: "The paid line is posted, and the denied line is left open", one: posting, for: visit}
      - {name: Nothing is sent, none: submission}
      - {name: "The batch is closed, with its interest", record: payment, where: {status: balanced}}
