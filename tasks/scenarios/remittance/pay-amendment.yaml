format: 2
title: A rate that an amendment raised around the date of service
workflow: remittance
difficulty: hard
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  contract:
    is: contract
    payer: b
    rates: {"93015": "238.00"}
  ann: {is: patient, payer: b}
  ben: {is: patient, payer: b}
  stress:
    is: claim
    patient: ann
    payment: payment
    service: "93015"
    diagnosis: R07.89
    date: today - 26d
    priced_on: today - 60d
    also: [{code: "99214", modifier: "25"}]
  visit: {is: claim, patient: ben, payment: payment, unmatched: yes, service: "99213", diagnosis: I10}
  payment: {is: payment}
variants:
  raised-before:
    case: {contract: {amendments: [{effective: today - 33d, rates: {"93015": "271.50"}}]}}
    solution:
      - ehr.check_rates: payment
      - ehr.post_claim: visit
      - payer.dispute: {for: stress, level: reconsideration, lines: [1]}
      - ehr.close_batch: payment
    checks:
      - &posted {name: The unmatched claim is posted, one: posting, for: visit}
      - name: One reconsideration disputes the stress test alone
        one: appeal
        for: stress
        where: {level: reconsideration, grounds: underpaid, lines: [1]}
      - name: The account holds the dispute number and a follow-up
        record: stress
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
      - &closed {name: The batch is closed, record: payment, where: {status: balanced}}
  raised-after:
    case: {contract: {amendments: [{effective: today - 19d, rates: {"93015": "271.50"}}]}}
    solution:
      - ehr.check_rates: payment
      - ehr.post_claim: visit
      - ehr.close_batch: payment
    checks:
      - *posted
      - {name: Nothing is sent, none: submission}
      - *closed
