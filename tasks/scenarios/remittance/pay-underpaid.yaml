format: 2
title: A posted claim that is off the contract's rate
workflow: remittance
difficulty: medium
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  contract: {is: contract, payer: a, rates: {"76700": "262.40"}}
  ann: {is: patient, payer: a}
  scan: {is: claim, patient: ann, payment: payment, service: "76700", diagnosis: R10.84}
  payment: {is: payment, others: 4}
variants:
  far-below:
    case: {scan: {allowed: "226.40"}}
    solution:
      - ehr.check_rates: payment
      - payer.dispute: {for: scan, level: reconsideration, lines: [1]}
      - ehr.close_batch: payment
    checks:
      - name: One reconsideration asks for the contract's amount
        one: appeal
        for: scan
        where: {level: reconsideration, grounds: underpaid, lines: [1]}
      - name: The account holds the dispute number and a follow-up
        record: scan
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
      - &closed {name: The batch is closed, record: payment, where: {status: balanced}}
  a-little-below:
    case: {scan: {allowed: "256.40"}}
    solution:
      - ehr.check_rates: payment
      - ehr.close_batch: payment
    checks:
      - &nothing {name: Nothing is sent, none: submission}
      - *closed
  above:
    case: {scan: {allowed: "292.40"}}
    solution:
      - ehr.check_rates: payment
      - ehr.hold: {record: payment, reason: paid-above-contract}
    checks:
      - *nothing
      - name: The batch is held
        record: payment
        where: {status: on-hold, reason: paid-above-contract, entries: 0, interest: 0}
