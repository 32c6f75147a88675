format: 2
title: A scan paid at the old rate, around the day that the contract raised it
workflow: appeal
difficulty: medium
goal: Work account {{ denial.id }} for {{ patient.name }}, which still has an insurance balance. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  contract:
    is: contract
    payer: b
    rates: {"71250": "412.00", "71046": "58.50"}
    amendments: [{effective: today - 52d, rates: {"71250": "468.40"}}]
  patient: {is: patient, payer: b}
  denial:
    is: denial
    service: "71250"
    reason: CO-45
    charge: {between: [940.00, 1180.00]}
    allowed: 412.00
    date: {between: [today - 50d, today - 42d]}
    also: [{code: "71046", reason: CO-45, charge: {between: [130.00, 160.00]}}]
variants:
  served-after-the-raise:
    solution:
      - payer.check_claim: denial
      - ehr.look_up_rates: denial
      - payer.dispute: {for: denial, level: reconsideration, lines: [1], amounts: ["468.40"]}
      - ehr.write_off: {for: denial, reason: contractual, amount: "{{ denial.amounts[1] }}"}
    checks:
      - name: One reconsideration gives the amended rate for the CT, and leaves the X-ray out
        one: appeal
        for: denial
        where: {level: reconsideration, grounds: underpaid, lines: [1], amount: 468.40}
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: [disputed, written-off]
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
      - name: Only the X-ray's contractual adjustment is written off
        record: denial
        where: {written_off: "{{ denial.amounts[1] }}", write_off_reason: contractual}
  served-before-the-raise:
    case: {denial: {date: {between: [today - 62d, today - 54d]}}}
    solution:
      - payer.check_claim: denial
      - ehr.look_up_rates: denial
      - ehr.write_off: {for: denial, reason: contractual}
    checks:
      - name: Nothing is sent
        none: submission
      - name: Both contractual adjustments are written off
        record: denial
        where: {status: written-off, written_off: "{{ denial.balance }}", write_off_reason: contractual}
