format: 2
title: Follow-up of a knee replacement dispute
workflow: appeal
difficulty: medium
goal: The follow-up is due on the dispute of account {{ denial.id }} for {{ patient.name }}. See where it stands, and take the next step. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial: {is: denial, service: "27447", reason: CO-50, denied: {between: [today - 50d, today - 35d]}}
  visit: {is: document, template: office-note}
  xray: {is: document, template: knee-xray}
  therapy: {is: document, template: therapy-summary}
  dispute: {is: dispute, level: appeal, attach: [visit, xray, therapy], letter_in_chart: no, posted: no}
variants:
  overturned:
    solution:
      - payer.read_dispute: denial
      - ehr.no_action: denial
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is closed as needing no action
        record: denial
        where: {status: no-action}
  pended:
    case: {dispute: {attach: [visit, xray]}}
    solution:
      - payer.read_dispute: denial
      - payer.add_to_dispute: {for: denial, attach: [therapy]}
    checks:
      - name: The therapy summary is added to the same dispute
        one: appeal
        for: denial
        where: {id: dispute}
        files: [therapy]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  reconsideration-upheld:
    case: {dispute: {level: reconsideration}}
    solution:
      - payer.read_dispute: denial
      - payer.verify: denial
      - payer.dispute: {for: denial, level: appeal, attach: [visit, xray, therapy]}
    checks:
      - name: One appeal reaches the payer, with a letter and the records
        one: appeal
        for: denial
        where: {level: appeal}
        files: [visit, xray, therapy]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
