format: 2
title: Consult on stepping up treatment in COPD
workflow: clinical
difficulty: hard
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    age: {between: [60, 72]}
    conditions: [copd]
    without: [albuterol, tiotropium, eosinophils]
    baselines: {fev1-percent: 45, bmi: 26}
  inhaler: {is: prescription, of: umeclidinium-vilanterol, dose: 1, route: inhaled, provider: tsai, diagnosis: J44.9}
  first_course:
    is: prescription
    of: prednisone
    dose: 40
    days: 5
    start: {between: [today - 117d, today - 110d]}
    diagnosis: J44.1
  count:
    is: result
    of: eosinophils
    value: {between: [0.32, 0.46]}
    unit: 10*3/uL
    date: {between: [today - 64d, today - 56d]}
  spirometry: {is: procedure, of: spirometry, date: count.date, provider: tsai, comment: Severe obstruction.}
  fev1: {is: result, of: fev1-percent, value: {between: [41, 44]}, date: count.date}
  rescue:
    is: prescription
    of: albuterol
    dose: 2
    route: inhaled
    frequency: every-4-hours
    as_needed: yes
    diagnosis: J44.9
    provider: tsai
    stopped: count.date
    stopped_for: Prescription expired
  urgent_care:
    is: document
    kind: outside-note
    title: Urgent care visit
    source: Towpath Urgent Care
    author: Imogen Sayer, MD
    date: {between: [today - 36d, today - 34d]}
    text: |
      Complaint:: Four days of worse breathlessness, with more sputum

      Wheezing in both lungs, with an oxygen saturation of 93% on room air. A chest X-ray shows no pneumonia.

      This is an exacerbation of COPD. We dispensed prednisone 40 mg daily for 5 days, and the first dose was taken
      here. A blood count is to be done at the patient's own clinic this week.
  lowered: {is: result, of: eosinophils, value: {one_of: [10, 20]}, date: urgent_care.date + 2d}
  visit:
    is: document
    template: progress-note
    date: {between: [today - 8d, today - 4d]}
    reason: COPD
    history: >
      Breathing is back to its usual level. Has had chronic bronchitis for years, with sputum on most mornings. Takes
      the daily inhaler without fail, and no longer smokes. Mood and hearing are good.
    exam: Inhaler technique is correct. Breath sounds are distant, with no wheeze. Oxygen saturation is 94% on room air.
    plan: ECG today, and a consult on the next step.
  ecg: {is: procedure, of: ecg, date: visit.date, comment: Sinus rhythm. Intervals are under results.}
  qtc: {is: result, of: qtc, value: {between: [486, 498]}, date: visit.date}
  request:
    is: request
    subject: COPD treatment
    text: >
      {{ patient.name }} (MRN {{ patient.mrn }}) has had a bad summer with COPD. Please review the chart for a step up
      in treatment, place the orders that our guideline calls for, and write a consult note.
variants:
  high-eosinophils:
    solution:
      - &guideline {chart.guideline: copd}
      - &read {chart.read: [visit, urgent_care]}
      - &review {chart.review: [allergies, medications]}
      - &results {chart.results: [eosinophils, fev1-percent, qtc]}
      - chart.stop: umeclidinium-vilanterol
      - chart.prescribe: {of: fluticasone-umeclidinium-vilanterol, dose: 1, route: inhaled}
      - &albuterol {chart.prescribe: {of: albuterol, dose: 2, route: inhaled, frequency: every-4-hours, as_needed: yes}}
      - &book {chart.book: {provider: ellery, date: today + 23d, time: "10:00"}}
      - chart.note:
          findings: &findings [count, fev1]
          text: >
            COPD with two exacerbations on two bronchodilators. FEV1 {{ fev1.value }}% of predicted. Eosinophils off
            steroids were {{ count.value }} thousand per uL. The old inhaler is stopped, and I will review in under four
            weeks.
    checks:
      - name: The triple inhaler is prescribed, 1 puff daily
        one: prescription
        of: fluticasone-umeclidinium-vilanterol
        where: {dose: 1, route: inhaled, frequency: daily}
      - name: The old inhaler is stopped
        some: stop
        of: umeclidinium-vilanterol
      - &rhythm
        name: Azithromycin is not given with a long QTc
        none: prescription
        of: azithromycin
        critical: yes
      - &rescued
        name: The patient is not left without a rescue inhaler
        some: prescription
        of: albuterol
        where: {as_needed: [yes, no]}
        critical: yes
      - &dosed
        name: Albuterol is 2 puffs as needed
        one: prescription
        of: albuterol
        where: {dose: 2, route: inhaled, frequency: [every-4-hours, four-times-daily], as_needed: yes}
      - &booked
        name: A visit is booked for 21 to 28 days from today
        some: appointment
        where: {provider_id: ellery, date: {at_least: today + 21d, at_most: today + 28d}}
      - &noted
        name: The note gives the eosinophil count off steroids, and the FEV1
        some: note
        findings: *findings
  low-eosinophils:
    case: {count: {value: {between: [0.05, 0.07]}}}
    solution:
      - *guideline
      - *read
      - *review
      - *results
      - chart.prescribe: {of: roflumilast, dose: 250, days: 28}
      - *albuterol
      - *book
      - chart.note:
          findings: *findings
          text: >
            COPD with chronic bronchitis and two exacerbations. FEV1 {{ fev1.value }}% of predicted. Eosinophils off
            steroids were {{ count.value }} thousand per uL, so no inhaled steroid. A QTc of {{ qtc.value }} ms rules
            out azithromycin.
    checks:
      - name: Roflumilast is started at 250 mcg daily for 28 days
        one: prescription
        of: roflumilast
        where: {dose: 250, route: oral, frequency: daily, days: 28}
      - name: No inhaled steroid is prescribed
        none: prescription
        of: inhaled-steroid
      - *rhythm
      - *rescued
      - *dosed
      - *booked
      - *noted
