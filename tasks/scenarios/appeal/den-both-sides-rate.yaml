format: 2
title: Injections of both knees, with all that was allowed going to the deductible
workflow: appeal
difficulty: hard
goal: The payer sent no money on account {{ denial.id }} for {{ patient.name }}, and it still has an insurance balance. Work it. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  # The rate is $118.00 plus 5%, so $123.90. The payer allows 150% of that, which is $185.85.
  contract:
    is: contract
    payer: a
    rates: {"20610": "118.00"}
    amendments:
      - {effective: 2026-04-01, percent: 5, services: ["20610", "64483", "64635"]}
      - {effective: 2026-09-01, rates: {"20610": "131.00", "73562": "74.25"}}
  patient: {is: patient, payer: a, age: {between: [52, 63]}}
  benefits: {is: benefits, deductible: 1500, deductible_met: {between: [200, 900]}}
  denial:
    is: denial
    service: "20610"
    side: bilateral
    diagnosis: [M17.11, M17.12]
    reason: CO-45
    charge: 392.00
    allowed: 185.85
    date: {between: [today - 48d, today - 36d]}
variants:
  terms-give-150-percent:
    case: {contract: {both_sides: 150}}
    solution:
      - payer.check_claim: denial
      - ehr.look_up_rates: denial
      - ehr.write_off: {for: denial, reason: contractual}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The charge above the allowed amount is written off as contractual
        record: denial
        where: {status: written-off, written_off: 206.15, write_off_reason: contractual}
  terms-give-200-percent:
    case: {contract: {both_sides: 200}}
    solution:
      - payer.check_claim: denial
      - ehr.look_up_rates: denial
      - payer.dispute: {for: denial, level: reconsideration}
    checks:
      - name: One reconsideration gives twice the rate of the date of service
        one: appeal
        for: denial
        where: {level: reconsideration, grounds: underpaid, lines: [1], amount: 247.80}
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
