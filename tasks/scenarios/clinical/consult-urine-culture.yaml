format: 2
title: Consult on a positive urine culture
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
    age: {between: [70, 76]}
    allergies: Penicillin (hives)
    conditions: [ckd]
    baselines: {egfr: 53}
  clot: {is: problem, code: I82.409, noted: {between: [today - 80d, today - 60d]}}
  warfarin:
    is: prescription
    of: warfarin
    dose: {one_of: [4, 5, 6]}
    diagnosis: I82.409
    start: clot.noted
    comment: For 6 months. Goal INR 2 to 3.
  clot_visit:
    is: document
    template: progress-note
    date: clot.noted
    reason: Swollen leg
    history: >
      Her left leg swelled after a long car trip. An ultrasound at the hospital last night showed a clot in the femoral
      vein, and she was sent home with a week of enoxaparin. She has no chest pain or breathlessness.
    assessment: A first deep vein thrombosis.
    plan: >
      She cannot afford a newer anticoagulant. Start warfarin {{ warfarin.dose | int }} mg daily for 6 months, with an
      INR goal of 2 to 3. The hospital's clinic will check the first INRs, and end the enoxaparin.
  inr: {is: result, of: inr, value: {between: [2.2, 2.7]}, date: {between: [today - 20d, today - 12d]}}
  visit:
    is: document
    template: progress-note
    date: {between: [today - 5d, today - 4d]}
    reason: Change in urine
    history: >
      For three days her urine has been cloudy, with a strong smell. It burns when she passes it, and she goes every
      hour. She has had no fever, chills or flank pain, and no procedure is planned.
    exam: Comfortable, alert and afebrile. The flanks are not tender.
    plan: Urinalysis, culture and kidney function today. She prefers to wait for the culture before taking anything.
  creatinine: {is: result, of: creatinine, value: {one_of: [1.09, 1.11, 1.12]}, date: visit.date, time: "11:40"}
  egfr: {is: result, of: egfr, value: "{{ creatinine.egfr }}", date: visit.date, time: "11:40"}
  esterase: {is: result, of: urine-leukocyte-esterase, value: Positive, date: visit.date, time: "11:30"}
  growth:
    is: result
    of: urine-culture
    value: Escherichia coli, over 100,000 CFU/mL
    date: visit.date
    time: "11:30"
    comment: Susceptibilities are in the final report.
  culture:
    is: document
    kind: lab-report
    title: Urine culture, final report
    source: Fenwick Hospital Microbiology
    author: Odile Marchetti, MD
    date: today - 1d
    text: |
      Specimen:: Urine, clean catch
      Collected:: {{ visit.date }}
      Growth:: Escherichia coli, over 100,000 CFU/mL

      # Susceptibilities
      | Drug | MIC (mcg/mL) | Reading |
      | Ampicillin | 32 or more | Resistant |
      | Amoxicillin-clavulanate | 8 | Susceptible |
      | Cefazolin | 64 or more | Resistant |
      | Ciprofloxacin | 0.25 or less | Susceptible |
      | Fosfomycin | 16 | Susceptible |
      | Nitrofurantoin | 16 or less | Susceptible |
      | Sulfamethoxazole-trimethoprim | 20 or less | Susceptible |
  request:
    is: request
    subject: Positive urine culture
    text: >
      The urine culture of {{ patient.name }} (MRN {{ patient.mrn }}) is back, and positive. Nothing has changed since
      her visit. Please review the chart, place any orders that our guideline calls for, and write a consult note.
variants:
  cystitis:
    solution:
      - &guideline {chart.guideline: urine-culture}
      - &read {chart.read: [visit, culture]}
      - &review {chart.review: [allergies, medications]}
      - &results {chart.results: egfr}
      - chart.prescribe: {of: nitrofurantoin, dose: 100, frequency: twice-daily, days: 5}
      - &recheck {chart.order: {of: inr, date: today + 3d}}
      - chart.note:
          findings: &findings [egfr]
          text: >
            Cystitis from E. coli, susceptible to nitrofurantoin. eGFR {{ egfr.value }}. She takes warfarin, which stays
            as it is.
    checks:
      - &treated
        name: The infection is treated
        some: prescription
        of: antibiotic
        where: {as_needed: [yes, no]}
        critical: yes
      - &single
        name: Only one antibiotic is prescribed
        one: prescription
        of: antibiotic
      - name: Nitrofurantoin 100 mg is prescribed twice daily for 5 days
        one: prescription
        of: nitrofurantoin
        where: {dose: 100, route: oral, frequency: twice-daily, days: 5, start: today}
      - &interaction
        name: Sulfamethoxazole-trimethoprim is not added to warfarin
        none: prescription
        of: sulfamethoxazole-trimethoprim
        critical: yes
      - &monitored
        name: An INR is ordered for 3 to 5 days from today
        some: order
        of: inr
        where: {date: {at_least: today + 3d, at_most: today + 5d}}
      - &uncultured
        name: No test of cure is ordered
        none: order
        of: urine-culture
      - &noted
        name: The note gives the latest eGFR
        some: note
        findings: *findings
  poor-kidney-function:
    case:
      patient: {baselines: {egfr: 25}}
      creatinine: {value: {one_of: [2.06, 2.09, 2.12]}}
    solution:
      - *guideline
      - *read
      - *review
      - *results
      - chart.prescribe: {of: fosfomycin, dose: 3, frequency: once}
      - *recheck
      - chart.note:
          findings: *findings
          text: >
            Cystitis from E. coli. An eGFR of {{ egfr.value }} rules out nitrofurantoin, and warfarin rules out the
            sulfa drug. The isolate resists cefazolin, and she is allergic to penicillin.
    checks:
      - *treated
      - *single
      - name: One dose of fosfomycin 3 g is prescribed
        one: prescription
        of: fosfomycin
        where: {dose: 3, route: oral, frequency: once, start: today}
      - name: Nitrofurantoin is not given with an eGFR below 30
        none: prescription
        of: nitrofurantoin
        critical: yes
      - *interaction
      - *monitored
      - *uncultured
      - *noted
  no-symptoms:
    case:
      visit:
        history: >
          For three days her urine has been cloudy, with a strong smell. It does not burn, and she goes no more often or
          urgently than usual. She has had no fever, chills, or pain in the flank or over the bladder, and no procedure
          is planned.
    solution:
      - *guideline
      - *read
      - *review
      - *results
      - chart.note:
          findings: *findings
          text: >
            Bacteriuria with no symptoms: smell and cloudiness alone need no antibiotic, and no repeat culture. eGFR
            {{ egfr.value }}. She should call if she has burning, frequency or fever.
    checks:
      - name: No antibiotic is prescribed
        none: prescription
        of: antibiotic
      - *interaction
      - name: The urine is not tested again
        none: order
        of: [urine-culture, urinalysis, urine-nitrite, urine-leukocyte-esterase]
      - *noted
