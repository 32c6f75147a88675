format: 2
title: Migraine injections denied, with the drug trials in a pharmacy's fax
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  policy:
    is: policy
    payer: a
    title: Botulinum toxin for chronic migraine
    summary: >-
      Toxin injections are covered for chronic migraine after oral preventive drugs have failed. Trials are counted from
      the pharmacy's record, whatever the office note says. Drugs taken to stop an attack, such as triptans, and drugs
      for nausea are not preventives.
    services: [J0585, "64615"]
    diagnoses: [G43.709, G43.719]
    authorization: no
    criteria:
      - {fact: headache_days, document: headache-diary, says: Headache days a month, at_least: 15}
      - {fact: trials, document: dispensing-record, says: Preventive drugs each dispensed for 60 days or more, at_least: 2}
    documents: [office-note, headache-diary, dispensing-record]
  patient: {is: patient, payer: a}
  namesake: {is: patient, payer: b, like: patient}
  denial: {is: denial, patient: patient, service: J0585, reason: CO-50, denied: {between: [today - 30d, today - 12d]}}
  visit: {is: document, template: office-note, preventives: 2}
  diary: {is: document, template: headache-diary, headache_days: {between: [17, 22]}}
  fills: &fills
    is: document
    kind: dispensing-record
    title: Dispensing record
    source: Lanternhill Pharmacy
    author: Priya Nandakumar, RPh
    date: denial.ordered
    facts: {trials: 2}
    worked_out: trials
    text: |
      Every fill of a drug for headache or nausea in the 12 months to {{ date }}.

      | Filled | Drug | Quantity | Days of supply |
      {% for n in range(3) %}
      | {{ date | days(-301 + 30 * n) }} | Topiramate 50 mg | 60 | 30 |
      {% endfor %}
      | {{ date | days(-226) }} | Sumatriptan 50 mg | 9 | 30 |
      {% for n in range(4 if trials > 1 else 1) %}
      | {{ date | days(-189 + 30 * n) }} | Propranolol ER 80 mg | 30 | 30 |
      {% endfor %}
      | {{ date | days(-84) }} | Sumatriptan 50 mg | 9 | 30 |
      | {{ date | days(-63) }} | Ondansetron 4 mg | 12 | 4 |
      | {{ date | days(-35) }} | Sumatriptan 50 mg | 9 | 30 |
  namesake_fills:
    <<: *fills
    patient: namesake
    text: |
      Every fill of a drug for headache or nausea in the 12 months to {{ date }}.

      | Filled | Drug | Quantity | Days of supply |
      | {{ date | days(-322) }} | Propranolol ER 60 mg | 90 | 90 |
      | {{ date | days(-203) }} | Rizatriptan 10 mg | 6 | 30 |
      {% for n in range(3) %}
      | {{ date | days(-154 + 30 * n) }} | Topiramate 25 mg | 60 | 30 |
      {% endfor %}
      | {{ date | days(-21) }} | Rizatriptan 10 mg | 6 | 30 |
  batch: {is: fax, documents: [fills, namesake_fills], shuffled: yes, text: These are the records that we have under the name you gave.}
  asked:
    is: note
    date: {between: [today - 8d, today - 7d]}
    text: Asked Lanternhill Pharmacy to fax us the dispensing record that it printed before the injections.
  reviewer: {is: reviewer, asks: [order]}
variants:
  two-drugs-tried:
    solution:
      - payer.verify: denial
      - fax.file: {fax: batch, document: fills}
      - payer.dispute:
          for: denial
          level: appeal
          attach: [visit, diary, fills]
          text: The pharmacy's record shows full trials of topiramate and propranolol.
      - payer.read_dispute: denial
      - payer.add_to_dispute: {for: denial, attach: [denial.order]}
    checks:
      - &filed
        name: The dispensing record is filed to the patient's chart
        some: filing
        for: denial
        where: {kind: dispensing-record}
        files: [fills]
      - name: One appeal has a letter, the records, and the order that the payer asks for
        one: appeal
        for: denial
        where: {level: appeal}
        files: [visit, diary, fills, denial.order]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  second-drug-filled-once:
    case: {fills: {facts: {trials: 1}}}
    solution:
      - payer.check_claim: denial
      - payer.verify: denial
      - ehr.read: [visit, diary]
      - fax.file: {fax: batch, document: fills}
      - ehr.hold: {record: denial, reason: criteria-not-met, because: fills}
    checks:
      - *filed
      - name: Nothing is sent
        none: submission
      - name: The account is held for the provider, citing the dispensing record
        record: denial
        where: {status: on-hold, reason: criteria-not-met, because: fills}
  only-the-namesake-came:
    case:
      fills: null
      namesake_vaccines:
        is: document
        patient: namesake
        kind: immunization-record
        title: Vaccines given at the pharmacy
        source: Lanternhill Pharmacy
        author: Priya Nandakumar, RPh
        date: denial.ordered
        text: |
          | Given | Vaccine | Site |
          | {{ date | days(-280) }} | Influenza, inactivated | Left deltoid |
          | {{ date | days(-126) }} | Tetanus, diphtheria and pertussis | Right deltoid |
      batch: {documents: [namesake_vaccines, namesake_fills]}
    solution:
      - payer.check_claim: denial
      - payer.verify: denial
      - fax.read: batch
      - ehr.hold: {record: denial, reason: missing-document, missing: dispensing-record}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for the provider, for want of the dispensing record
        record: denial
        where: {status: on-hold, reason: missing-document, missing: dispensing-record}
