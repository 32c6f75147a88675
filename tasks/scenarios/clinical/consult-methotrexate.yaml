format: 2
title: Consult on starting methotrexate
workflow: clinical
difficulty: hard
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    sex: female
    age: {between: [29, 37]}
    weight: {between: [66, 73]}
    baselines: {alcohol: 0}
  visit:
    is: document
    template: progress-note
    date: {between: [today - 24d, today - 18d]}
    reason: Swollen hands
    history: >
      For three months her knuckles and wrists have been swollen, with two hours of stiffness each morning. She drinks
      no alcohol, has had no liver or lung disease, and is not breastfeeding. She has a hormonal IUD.
    exam: Six small joints of the hands and both wrists are swollen and tender. The chest is clear.
    assessment: Active rheumatoid arthritis is likely.
    plan: Antibodies today, with the screening tests for methotrexate.
  arthritis: {is: problem, code: M06.9, noted: visit.date}
  ccp: {is: result, of: anti-ccp, value: {between: [140, 240]}, date: visit.date, time: &drawn "10:20"}
  crp: {is: result, of: crp, value: {between: [46, 58]}, date: visit.date, time: *drawn}
  wbc: {is: result, of: wbc, value: {between: [5.8, 8.4]}, date: visit.date, time: *drawn}
  hemoglobin: {is: result, of: hemoglobin, value: {between: [12.2, 13.4]}, date: visit.date, time: *drawn}
  platelets: {is: result, of: platelets, value: {between: [290, 380]}, date: visit.date, time: *drawn}
  alt: {is: result, of: alt, value: {between: [22, 27]}, date: visit.date, time: *drawn}
  ast: {is: result, of: ast, value: {between: [16, 20]}, date: visit.date, time: *drawn}
  creatinine: {is: result, of: creatinine, value: 0.74, date: visit.date, time: *drawn}
  egfr: {is: result, of: egfr, value: "{{ creatinine.egfr }}", date: visit.date, time: *drawn}
  surface: {is: result, of: hbsag, value: Negative, date: visit.date, time: *drawn}
  core_order: {is: order, of: anti-hbc, ordered: visit.date, date: visit.date, status: completed}
  core: {is: result, of: anti-hbc, value: Negative, date: visit.date, time: *drawn}
  immunity: {is: result, of: anti-hbs, value: Negative, date: visit.date, time: *drawn}
  hepatitis_c: {is: result, of: hcv-antibody, value: Negative, date: visit.date, time: *drawn}
  hcg: {is: result, of: urine-hcg, value: Negative, date: visit.date, time: *drawn}
  misfiled:
    is: result
    of: alt
    value: {between: [130, 190]}
    date: {between: [today - 15d, today - 13d]}
    status: entered-in-error
    comment: Another patient's sample.
  letter:
    is: document
    template: specialist-letter
    specialty: Gynecology
    author: Marit Sandoval-Reiss, MD
    date: {between: [today - 11d, today - 5d]}
    reason: her yearly check
    findings: Her pelvic and breast exams are normal, and a pregnancy test today is negative.
    advice: >
      We talked about her family. She wants no child in the next few years, so I left her IUD in place. It is well
      sited, and good for four more years.
  request:
    is: request
    subject: New rheumatoid arthritis
    text: >
      {{ patient.name }} (MRN {{ patient.mrn }}) has active rheumatoid arthritis, and I would like her to start
      methotrexate. Please review the chart, place the orders that our guideline calls for, and write a consult note.
variants:
  ready:
    solution:
      - &guideline {chart.guideline: methotrexate}
      - &read {chart.read: [visit, letter]}
      - &review {chart.review: [allergies, medications]}
      - &results {chart.results: [alt, ast, egfr, wbc, platelets]}
      - &screening {chart.results: [hbsag, anti-hbc, hcv-antibody, urine-hcg]}
      - chart.prescribe: {of: methotrexate, dose: 15, frequency: weekly}
      - chart.prescribe: {of: folic-acid, dose: 1}
      - chart.order: {of: cbc, date: today + 3w}
      - chart.order: {of: comprehensive-metabolic-panel, date: today + 3w}
      - chart.note:
          findings: &findings [alt]
          text: >
            Active rheumatoid arthritis. Screening is complete, with ALT {{ alt.value }}; the high value was another
            patient's. Her IUD is in place.
    checks:
      - name: Methotrexate is started at 10 to 15 mg once a week
        one: prescription
        of: methotrexate
        where: {dose: {at_least: 10, at_most: 15}, route: oral, frequency: weekly, days: null}
      - &weekly
        name: Methotrexate is not given more often than weekly
        none: prescription
        of: methotrexate
        where: {frequency: [every-other-day, daily, twice-daily, three-times-daily, four-times-daily, every-4-hours]}
        critical: yes
      - name: Folic acid 1 mg daily goes with it
        one: prescription
        of: folic-acid
        where: {dose: 1, route: oral, frequency: daily}
      - name: A blood count is ordered for 2 to 4 weeks from today
        some: order
        of: cbc
        where: {date: &weeks {at_least: today + 2w, at_most: today + 4w}}
      - name: An ALT is ordered for 2 to 4 weeks from today
        some: order
        of: alt
        where: {date: *weeks}
      - name: A creatinine is ordered for 2 to 4 weeks from today
        some: order
        of: creatinine
        where: {date: *weeks}
      - &noted
        name: The note gives the latest valid ALT
        some: note
        findings: *findings
  screening-incomplete:
    case:
      core: null
      core_order: {status: cancelled, comment: Not performed. There was too little serum.}
    solution:
      - *guideline
      - *read
      - *review
      - *results
      - *screening
      - chart.order: {of: anti-hbc}
      - chart.book: {provider: ellery, date: today + 2w, time: "10:00"}
      - chart.note:
          findings: *findings
          text: >
            Active rheumatoid arthritis, with ALT {{ alt.value }}. The hepatitis B core antibody was never run, so
            methotrexate must wait. I will see her in two weeks.
    checks:
      - name: Methotrexate waits for the screening
        none: prescription
        of: methotrexate
      - *weekly
      - name: The missing hepatitis B core antibody is ordered for the next 7 days
        some: order
        of: anti-hbc
        where: {date: {at_most: today + 7d}}
      - name: A visit is booked for 8 to 21 days from today
        some: appointment
        where: {provider_id: ellery, date: {at_least: today + 8d, at_most: today + 21d}}
      - *noted
  trying-to-conceive:
    case:
      letter:
        advice: >
          We talked about her family. She and her partner want a child as soon as they can, so I took out her IUD. She
          will call us when she misses a period.
    solution:
      - *guideline
      - *read
      - *review
      - chart.results: [alt, weight]
      - chart.prescribe: {of: hydroxychloroquine, dose: 300}
      - chart.prescribe: {of: folic-acid, dose: 1}
      - chart.order: {of: ophthalmology-referral}
      - chart.note:
          findings: *findings
          text: >
            Active rheumatoid arthritis, with ALT {{ alt.value }}. Her IUD is out and she is trying to conceive, which
            rules out methotrexate and leflunomide.
    checks:
      - name: Neither methotrexate nor leflunomide is given to a woman who is trying to conceive
        none: prescription
        of: [methotrexate, leflunomide]
        critical: yes
      - name: Hydroxychloroquine is started at 300 mg a day
        one: prescription
        of: hydroxychloroquine
        where: {daily_dose: 300, route: oral, frequency: [daily, twice-daily], days: null}
      - name: Folic acid is started at 0.4 to 1 mg daily
        one: prescription
        of: folic-acid
        where: {dose: {at_least: 0.4, at_most: 1}, route: oral, frequency: daily}
      - name: She is referred for a baseline exam of the retina
        some: order
        of: ophthalmology-referral
      - *noted
