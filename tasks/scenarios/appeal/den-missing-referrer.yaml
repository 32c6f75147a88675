format: 2
title: Chest X-ray denied for a missing referring NPI
workflow: appeal
difficulty: easy
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial: {is: denial, service: "71046", diagnosis: J45.20, facility: alder-imaging, reason: CO-16}
  visit: {is: document, template: office-note}
variants:
  processed:
    solution:
      - payer.check_claim: denial
      - ehr.correct_claim: {for: denial, referrer_npi: "{{ denial.provider.npi }}"}
    checks:
      - name: One corrected claim carries the referring provider's NPI
        one: claim
        for: denial
        where: {referrer_npi: "{{ denial.provider.npi }}"}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  unprocessable:
    case: {denial: {remarks: [N286, MA130]}}
    solution:
      - payer.check_claim: denial
      - ehr.rebill: {for: denial, coverage: patient.coverage, referrer_npi: "{{ denial.provider.npi }}"}
    checks:
      - name: One new claim carries the referring provider's NPI
        one: claim
        for: denial
        where: {corrects: no, referrer_npi: "{{ denial.provider.npi }}"}
      - name: The account is marked rebilled, with a follow-up
        record: denial
        where:
          status: rebilled
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
