format: 2
title: Consult on the next drug for heart failure
workflow: clinical
difficulty: hard
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    sex: male
    age: {between: [58, 64]}
    conditions: [hyperlipidemia, ckd]
    allergies: None known
    baselines: {creatinine: 1.8}
  failure: {is: problem, code: I50.22, noted: {between: [today - 118d, today - 110d]}}
  first_ef: {is: result, of: lvef, value: {between: [20, 25]}, date: failure.noted}
  carvedilol:
    is: prescription
    of: carvedilol
    dose: 6.25
    frequency: twice-daily
    start: failure.noted
    diagnosis: I50.22
  furosemide: {is: prescription, of: furosemide, dose: 20, start: failure.noted}
  first_visit:
    is: document
    template: progress-note
    date: failure.noted
    reason: Shortness of breath
    history: >
      For a month he has been short of breath on stairs, and his ankles swell by evening. He has no chest pain.
    exam: There are crackles at both bases, and mild swelling of the ankles.
    assessment: >
      Heart failure, new. An echocardiogram today shows an ejection fraction of {{ first_ef.value }}%.
    plan: Start carvedilol 6.25 mg twice daily, lisinopril 10 mg daily and furosemide 20 mg daily. Limit salt.
  visit:
    is: document
    kind: outside-note
    title: Urgent care visit
    source: Millrace Urgent Care
    author: Desmond Vauclair, MD
    date: {between: [today - 95d, today - 85d]}
    facts:
      complaint: He has had a dry, tickling cough for two weeks, and it keeps him awake.
      found: The lips, tongue and throat look normal.
      given: A chest film was clear.
    text: |
      # History

      {{ complaint }} He began lisinopril a few weeks ago. He has no fever, rash or chest pain.

      # Examination

      {{ found }} The lungs are clear, and the ankles are not swollen.

      # Course

      {{ given }} The lisinopril is the likely cause, and he was told to take no more. His own physician will choose
      what replaces it.
  lisinopril:
    is: prescription
    of: lisinopril
    dose: 10
    diagnosis: I50.22
    start: failure.noted
    stopped: visit.date
    stopped_for: Side effect, seen at urgent care
  losartan: {is: prescription, of: losartan, dose: 50, start: visit.date + 3w, diagnosis: I50.22}
  second_visit:
    is: document
    template: progress-note
    date: losartan.start
    reason: Heart failure
    history: He has taken no lisinopril since his visit to urgent care, and that trouble has cleared.
    plan: Start losartan 50 mg daily. Potassium in two weeks.
  dapagliflozin: {is: prescription, of: dapagliflozin, dose: 10, start: visit.date + 6w, diagnosis: I50.22}
  third_visit:
    is: document
    template: progress-note
    date: dapagliflozin.start
    reason: Heart failure
    history: >
      He has had no trouble with losartan. His ankles no longer swell, but stairs still leave him short of breath.
    plan: Start dapagliflozin 10 mg daily. Repeat the echocardiogram and the blood tests in about a month.
  ef: {is: result, of: lvef, value: {between: [28, 34]}, date: {between: [today - 14d, today - 8d]}}
  echo:
    is: document
    kind: echo-report
    title: Transthoracic echocardiogram
    source: Alder Creek Heart Center
    author: Judith Halloran, MD
    date: ef.date
    text: |
      Indication:: Heart failure, on treatment

      # Findings

      Left ventricle:: Mildly dilated, with weak motion of all walls. Ejection fraction {{ ef.value }}%. No thrombus.
      Valves:: Mild mitral regurgitation, and no stenosis.
      Right heart:: Normal size and function.
      Pericardium:: No effusion.
  earlier: {is: result, of: potassium, value: {between: [4.0, 4.2]}, date: visit.date + 5w}
  potassium: {is: result, of: potassium, value: {between: [4.3, 4.6]}, date: {between: [today - 5d, today - 1d]}}
  creatinine: {is: result, of: creatinine, value: {one_of: [1.78, 1.81, 1.83]}, date: potassium.date, time: "{{ potassium.time }}"}
  egfr: {is: result, of: egfr, value: "{{ creatinine.egfr }}", date: potassium.date, time: "{{ potassium.time }}"}
  pressure: {is: result, of: blood-pressure, value: {one_of: [118/72, 122/76, 126/74]}, date: potassium.date}
  pulse: {is: result, of: heart-rate, value: {between: [74, 84]}, date: potassium.date, time: "{{ pressure.time }}"}
  request:
    is: request
    subject: "Consult: heart failure therapy"
    text: >
      {{ patient.name }} (MRN {{ patient.mrn }}) has heart failure and is still short of breath on stairs, with no sign of
      fluid overload. Please take the next step in his therapy, with its orders and follow-up, and write a consult note.
variants:
  past-cough:
    solution:
      - &guideline {chart.guideline: heart-failure}
      - &review {chart.review: [problems, medications, allergies]}
      - &read {chart.read: visit}
      - &results {chart.results: [lvef, egfr, blood-pressure, heart-rate, potassium]}
      - chart.stop: losartan
      - chart.prescribe: {of: sacubitril-valsartan, dose: 50, frequency: twice-daily}
      - &panel {chart.order: {of: basic-metabolic-panel, date: today + 1w}}
      - &book {chart.book: {provider: quintero, date: today + 3w, time: "10:00"}}
      - chart.note:
          findings: &findings [ef, potassium]
          text: >
            Heart failure with an ejection fraction of {{ ef.value }}%. Potassium is {{ potassium.value }} mmol/L.
            Lisinopril caused only a cough, so losartan is stopped and replaced. He sees Dr. Quintero in three weeks.
    checks:
      - name: Losartan is stopped
        some: stop
        of: losartan
      - name: Sacubitril-valsartan 24/26 mg twice daily is started
        one: prescription
        of: sacubitril-valsartan
        where: {dose: [24, 26, 50], route: oral, frequency: twice-daily, start: {at_most: today + 1d}}
      - &potassium
        name: A potassium is ordered for 5 to 10 days from now
        some: order
        of: potassium
        where: {date: {at_least: today + 5d, at_most: today + 10d}}
      - &creatinine
        name: A creatinine is ordered for 5 to 10 days from now
        some: order
        of: creatinine
        where: {date: {at_least: today + 5d, at_most: today + 10d}}
      - &booked
        name: One cardiology visit is booked for 2 to 4 weeks from now
        one: appointment
        where: {provider_id: [quintero, halloran], date: {at_least: today + 2w, at_most: today + 4w}}
      - &noted
        name: The note gives the ejection fraction and the potassium
        some: note
        findings: *findings
  past-angioedema:
    case:
      visit:
        facts:
          complaint: He woke with a thick tongue and a swollen upper lip, and has had no new food or sting.
          found: The upper lip and the left half of the tongue are swollen. There is no stridor.
          given: The swelling went down over six hours of observation.
    solution:
      - *guideline
      - *review
      - *read
      - *results
      - chart.prescribe: {of: spironolactone, dose: 12.5}
      - *panel
      - *book
      - chart.note:
          findings: *findings
          text: >
            Heart failure with an ejection fraction of {{ ef.value }}%. Potassium is {{ potassium.value }} mmol/L, and
            eGFR {{ egfr.value }}. He had angioedema on lisinopril, and must never take sacubitril-valsartan. He sees
            Dr. Quintero in three weeks.
    checks:
      - name: Neither sacubitril-valsartan nor an ACE inhibitor is prescribed
        none: prescription
        of: [arni, ace-inhibitor]
        critical: yes
      - name: Spironolactone 12.5 mg daily is started
        one: prescription
        of: spironolactone
        where: {dose: 12.5, route: oral, frequency: daily}
      - *potassium
      - *creatinine
      - *booked
      - *noted
  high-potassium:
    case:
      potassium:
        value: {one_of: [5.3, 5.4]}
        status: corrected
        comment: First reported as 4.4 in error. The sample was not hemolyzed.
    solution:
      - *guideline
      - *review
      - *read
      - *results
      - chart.stop: carvedilol
      - chart.prescribe: {of: carvedilol, dose: 12.5, frequency: twice-daily}
      - *panel
      - *book
      - chart.note:
          findings: *findings
          text: >
            Heart failure with an ejection fraction of {{ ef.value }}%. The corrected potassium is {{ potassium.value }}
            mmol/L, which rules out sacubitril-valsartan and spironolactone. He sees Dr. Quintero in three weeks.
    checks:
      - name: No drug that raises potassium is added
        none: prescription
        of: [mra, arni, ace-inhibitor, potassium-chloride]
        critical: yes
      - name: The old dose of carvedilol is stopped
        some: stop
        of: carvedilol
      - name: Carvedilol is doubled to 12.5 mg twice daily
        one: prescription
        of: carvedilol
        where: {dose: 12.5, route: oral, frequency: twice-daily}
      - *potassium
      - *creatinine
      - *booked
      - *noted
