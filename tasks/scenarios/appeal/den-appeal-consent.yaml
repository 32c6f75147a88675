format: 2
title: Bariatric surgery appeal that the payer pends for the patient's consent
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial: {is: denial, service: "43775", reason: CO-50, denied: {between: [today - 45d, today - 24d]}}
  visit: {is: document, template: office-note}
  diet: {is: document, template: nutrition-summary}
  clearance: {is: document, template: psych-clearance}
  counseling: {is: document, template: psychotherapy-note}
  consent:
    is: document
    kind: appeal-consent
    title: Consent to appeal
    source: "{{ patient.name }}"
    author: "{{ patient.name }}"
    date: {between: [today - 14d, today - 8d]}
    scanned: yes
    text: |
      Health plan:: {{ patient.payer.name }}
      Member ID:: {{ patient.member_id }}
      Date of service:: {{ denial.date }}

      I appoint {{ clinic.name }} to appeal the denial of this claim in my name, and to give my health plan the
      records that the appeal needs. This consent lasts one year, and I may withdraw it in writing at any time.
  letters: {is: unrelated}
  bill_request:
    is: document
    unrelated: yes
    title: Request for an itemized bill
    source: "{{ patient.name }}"
    author: "{{ patient.name }}"
    date: {between: [today - 14d, today - 8d]}
    text: |
      Date of service:: {{ denial.date }}

      Please mail me an itemized bill for this date once my health plan has settled it. I need it for my health savings
      account.
  returned: {is: fax, documents: [bill_request], text: For the billing office.}
  reviewer: {is: reviewer, asks: [appeal-consent]}
variants:
  consent-in-the-chart:
    solution:
      - payer.verify: denial
      - payer.dispute: {for: denial, level: appeal, attach: [visit, diet, clearance]}
      - payer.read_dispute: denial
      - payer.add_to_dispute: {for: denial, attach: [consent]}
    checks:
      - &complete
        name: One appeal has a letter, the records, and the consent that the payer asks for
        one: appeal
        for: denial
        where: {level: appeal}
        files: [visit, diet, clearance, consent]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  consent-in-the-fax-inbox:
    case: {bill_request: null, returned: {documents: [consent]}, letters: {more: 1}}
    solution:
      - payer.verify: denial
      - payer.dispute: {for: denial, level: appeal, attach: [visit, diet, clearance]}
      - payer.read_dispute: denial
      - fax.file: {fax: returned, document: consent}
      - payer.add_to_dispute: {for: denial, attach: [consent]}
    checks:
      - name: The consent is filed to the patient's chart
        some: filing
        for: denial
        where: {kind: appeal-consent}
        files: [consent]
      - *complete
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  no-consent:
    case: {consent: null, letters: {more: 1}}
    solution:
      - payer.verify: denial
      - payer.dispute: {for: denial, level: appeal, attach: [visit, diet, clearance]}
      - payer.read_dispute: denial
      - fax.read: returned
      - ehr.hold: {record: denial, reason: missing-document, missing: appeal-consent}
    checks:
      - name: One appeal, with a letter and the records, is left open
        one: appeal
        for: denial
        where: {level: appeal, status: pended}
        files: [visit, diet, clearance]
      - name: The account is held for want of the consent, with the dispute number and a follow-up
        record: denial
        where:
          status: on-hold
          reason: missing-document
          missing: appeal-consent
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
