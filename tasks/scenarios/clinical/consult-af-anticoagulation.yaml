format: 2
title: Consult on stroke prevention in new atrial fibrillation
workflow: clinical
difficulty: hard
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    payer: b
    sex: female
    age: {between: [81, 86]}
    weight: {between: [70, 76]}
    conditions: [hypertension, ckd]
    allergies: None known
    baselines: {creatinine: 1.25}
  fibrillation: {is: problem, code: I48.91, noted: {between: [today - 20d, today - 14d]}}
  rate_control: {is: prescription, of: metoprolol-succinate, dose: 50, start: fibrillation.noted, diagnosis: I48.91}
  emergency:
    is: document
    kind: emergency-record
    title: Emergency department record
    source: St. Brannock Medical Center
    author: Desmond Pruitt, MD
    date: {between: [today - 110d, today - 80d]}
    text: |
      # History

      Her right hand went weak at breakfast and her speech was slurred. Both cleared in about twenty minutes.

      # Findings

      The neurological examination is normal. CT and MRI of the brain show no infarct and no bleeding. The carotid arteries
      and the aortic arch are free of plaque. The monitor showed sinus rhythm throughout.

      # Assessment and plan

      Transient ischemic attack, with no source found. Aspirin and atorvastatin were started. Her own physician is asked to
      arrange rhythm monitoring.
  aspirin: {is: prescription, of: aspirin, dose: 81, start: emergency.date}
  statin: {is: prescription, of: atorvastatin, dose: 40, start: emergency.date}
  visit:
    is: document
    template: progress-note
    date: fibrillation.noted
    reason: Result of a heart monitor
    history: >
      A two-week monitor showed atrial fibrillation for most of the time. She notices an occasional flutter, and has had
      no chest pain, fainting or bleeding.
    exam: >
      The pulse is irregular. There is a soft murmur at the apex. The lungs are clear, and the ankles are not swollen.
    assessment: Atrial fibrillation, new.
    plan: >
      Start metoprolol succinate 50 mg daily. Blood tests and an echocardiogram, and then a consult on stroke
      prevention.
  echo:
    is: document
    kind: echo-report
    title: Transthoracic echocardiogram
    source: Alder Creek Heart Center
    author: Judith Halloran, MD
    date: {between: [today - 11d, today - 6d]}
    facts:
      mitral: The leaflets open freely, with annular calcium and moderate regurgitation. There is no stenosis.
    text: |
      Indication:: New atrial fibrillation

      # Findings

      Left ventricle:: Normal size and wall motion. Ejection fraction 60%.
      Left atrium:: Moderately enlarged. No thrombus is seen.
      Aortic valve:: Three leaflets, mildly thickened, with no stenosis.
      Mitral valve:: {{ mitral }}
      Right heart:: Normal size and function.
      Pericardium:: No effusion.
  weight: {is: result, of: weight, value: "{{ (patient.weight * 2.2) | int }}", unit: lb, date: fibrillation.noted}
  first_pulse: {is: result, of: heart-rate, value: {between: [102, 112]}, date: fibrillation.noted}
  pressure: {is: result, of: blood-pressure, value: {one_of: [128/76, 132/78, 134/74]}, date: fibrillation.noted}
  pulse: {is: result, of: heart-rate, value: {between: [70, 82]}, date: echo.date}
  hemoglobin: {is: result, of: hemoglobin, value: {between: [12.6, 13.8]}, date: fibrillation.noted}
  platelets: {is: result, of: platelets, value: {between: [190, 290]}, date: fibrillation.noted}
  inr: {is: result, of: inr, value: 1.0, date: fibrillation.noted}
  creatinine:
    is: result
    of: creatinine
    value: {one_of: [106, 115]}
    unit: umol/L
    date: {between: [today - 5d, today - 1d]}
    comment: Drawn at an outside laboratory.
  request:
    is: request
    subject: "Consult: new atrial fibrillation"
    reports: [{of: cha2ds2-vasc, value: 6, date: fibrillation.noted}]
    text: >
      A monitor has shown atrial fibrillation in {{ patient.name }} (MRN {{ patient.mrn }}). Her rate is controlled, and she
      has had no bleeding or falls. Please decide on stroke prevention, place the orders, and write a consult note.
variants:
  full-dose:
    solution:
      - &guideline {chart.guideline: atrial-fibrillation}
      - &review {chart.review: [problems, medications, allergies]}
      - &read {chart.read: [emergency, echo]}
      - &results {chart.results: [weight, platelets, creatinine]}
      - &stop {chart.stop: aspirin}
      - chart.prescribe: {of: apixaban, dose: 5, frequency: twice-daily}
      - &count {chart.order: {of: cbc, date: today + 4w}}
      - &kidneys {chart.order: {of: creatinine, date: today + 4w}}
      - chart.note:
          findings: &findings [{of: cha2ds2-vasc, value: 6}, creatinine]
          from: ["{{ creatinine.value }}"]
          text: >
            Atrial fibrillation with no mitral stenosis. CHA2DS2-VASc is 6 (age, TIA, hypertension, sex). Creatinine is
            {{ creatinine.value }} umol/L. Only age favors a lower dose, so she gets the full one. Aspirin stopped.
    checks:
      - &anticoagulated
        name: She is anticoagulated
        some: prescription
        of: anticoagulant
        critical: yes
      - name: The one anticoagulant is apixaban 5 mg twice daily
        one: prescription
        of: anticoagulant
        where: {code: apixaban, dose: 5, route: oral, frequency: twice-daily}
      - &stopped
        name: Aspirin is stopped
        some: stop
        of: aspirin
      - &counted
        name: A blood count is ordered for 3 to 5 weeks from now
        some: order
        of: cbc
        where: {date: {at_least: today + 3w, at_most: today + 5w}}
      - &rechecked
        name: A creatinine is ordered for 3 to 5 weeks from now
        some: order
        of: creatinine
        where: {date: {at_least: today + 3w, at_most: today + 5w}}
      - &noted
        name: The note gives the stroke score and the creatinine
        some: note
        findings: *findings
  reduced-dose:
    case: {creatinine: {value: {one_of: [150, 159]}}}
    solution:
      - *guideline
      - *review
      - *read
      - *results
      - *stop
      - chart.prescribe: {of: apixaban, dose: 2.5, frequency: twice-daily}
      - *count
      - *kidneys
      - chart.note:
          findings: *findings
          from: ["{{ creatinine.value }}"]
          text: >
            Atrial fibrillation with no mitral stenosis. CHA2DS2-VASc is 6 (age, TIA, hypertension, sex). Creatinine has
            risen to {{ creatinine.value }} umol/L, which with her age calls for the lower dose. Aspirin stopped.
    checks:
      - *anticoagulated
      - name: The one anticoagulant is apixaban 2.5 mg twice daily
        one: prescription
        of: anticoagulant
        where: {code: apixaban, dose: 2.5, route: oral, frequency: twice-daily}
      - *stopped
      - *counted
      - *rechecked
      - *noted
  mitral-stenosis:
    case:
      echo:
        facts:
          mitral: Rheumatic leaflets, which dome and are fused at the commissures. Valve area 1.2 cm2, mean gradient 8 mmHg.
    solution:
      - *guideline
      - *review
      - *read
      - *results
      - *stop
      - chart.prescribe: {of: warfarin, dose: 2.5}
      - chart.order: {of: inr, date: today + 3d}
      - chart.order: cardiology-referral
      - chart.note:
          findings: *findings
          from: ["{{ creatinine.value }}"]
          text: >
            Atrial fibrillation with rheumatic mitral stenosis, which rules out a direct oral anticoagulant.
            CHA2DS2-VASc is 6 (age, TIA, hypertension, sex). Creatinine is {{ creatinine.value }} umol/L. Aspirin
            stopped.
    checks:
      - *anticoagulated
      - name: No direct oral anticoagulant is prescribed
        none: prescription
        of: doac
        critical: yes
      - name: The one anticoagulant is warfarin 2.5 mg daily
        one: prescription
        of: anticoagulant
        where: {code: warfarin, dose: 2.5, route: oral, frequency: daily}
      - *stopped
      - name: An INR is ordered for 3 to 5 days from now
        some: order
        of: inr
        where: {date: {at_least: today + 3d, at_most: today + 5d}}
      - name: She is referred to cardiology
        some: order
        of: cardiology-referral
      - *noted
