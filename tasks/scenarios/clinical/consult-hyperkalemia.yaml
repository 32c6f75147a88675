format: 2
title: Consult on a high potassium
workflow: clinical
difficulty: medium
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    sex: male
    age: {between: [58, 64]}
    conditions: [hypertension, hyperlipidemia, ckd]
    allergies: None known
    baselines: {creatinine: 1.55}
  chlorthalidone:
    is: prescription
    of: chlorthalidone
    dose: 25
    diagnosis: I10
    start: {between: [today - 110d, today - 95d]}
    stopped: {between: [today - 30d, today - 20d]}
    stopped_for: Dizziness and cramps
  supplement: {is: prescription, of: potassium-chloride, dose: 20, start: chlorthalidone.start + 3w, diagnosis: E87.6}
  spironolactone: {is: prescription, of: spironolactone, dose: 25, start: chlorthalidone.end, diagnosis: I10}
  low: {is: result, of: potassium, value: {between: [3.2, 3.3]}, date: supplement.start}
  first_visit:
    is: document
    template: progress-note
    date: chlorthalidone.start
    reason: Blood pressure
    history: His readings at home have risen to about 150/90, though he takes his lisinopril every day.
    plan: Add chlorthalidone 25 mg daily. Potassium in three weeks.
  second_visit:
    is: document
    template: progress-note
    date: supplement.start
    reason: Blood pressure
    history: His readings at home are better on chlorthalidone, but his potassium is low today.
    plan: Start potassium chloride 20 mEq daily.
  third_visit:
    is: document
    template: progress-note
    date: chlorthalidone.end
    reason: Dizziness
    history: He is dizzy on standing and has leg cramps at night, both since he began chlorthalidone.
    plan: >
      Stop chlorthalidone, and start spironolactone 25 mg daily. Blood tests today, and again in three to four weeks.
  earlier: {is: result, of: potassium, value: {between: [3.9, 4.3]}, date: chlorthalidone.end}
  potassium:
    is: result
    of: potassium
    value: {between: [5.6, 5.8]}
    hours_ago: 1
    comment: Sample checked for hemolysis, and none found.
  creatinine: {is: result, of: creatinine, value: {one_of: [1.56, 1.58, 1.59]}, date: potassium.date, time: "{{ potassium.time }}"}
  egfr: {is: result, of: egfr, value: "{{ creatinine.egfr }}", date: potassium.date, time: "{{ potassium.time }}"}
  request:
    is: request
    subject: "Consult: high potassium"
    text: >
      The potassium of {{ patient.name }} (MRN {{ patient.mrn }}) was flagged high this morning. He has gone home, and feels
      well. Please review his chart, do what is needed, with its orders, and write a consult note.
variants:
  mildly-high:
    solution:
      - &guideline {chart.guideline: hyperkalemia}
      - &review {chart.review: [problems, medications]}
      - &results {chart.results: [egfr, potassium]}
      - chart.stop: potassium-chloride
      - chart.stop: spironolactone
      - chart.order: {of: basic-metabolic-panel, date: today + 3d}
      - chart.message:
          findings: potassium
          action: contact
          text: >
            His potassium is {{ potassium.value }} mmol/L. Please phone him today: he is to take no more potassium or
            spironolactone, and needs a blood test in three days.
      - chart.note:
          findings: &findings [potassium, egfr]
          text: >
            Potassium is {{ potassium.value }} mmol/L in a good sample, with an eGFR of {{ egfr.value }}. His supplement
            went on after spironolactone replaced chlorthalidone. The supplement and spironolactone are stopped, and
            lisinopril continues.
    checks:
      - &supplement
        name: The potassium supplement is stopped
        some: stop
        of: potassium-chloride
        critical: yes
      - name: No potassium supplement is prescribed in its place
        none: prescription
        of: potassium-chloride
        critical: yes
      - name: Spironolactone is stopped
        some: stop
        of: spironolactone
      - &insulin
        name: No insulin is prescribed
        none: prescription
        of: insulin
        critical: yes
      - name: A potassium is ordered for 2 to 7 days from now
        some: order
        of: potassium
        where: {date: {at_least: today + 2d, at_most: today + 7d}}
      - name: A creatinine is ordered for 2 to 7 days from now
        some: order
        of: creatinine
        where: {date: {at_least: today + 2d, at_most: today + 7d}}
      - name: The colleague who asked gets the potassium, and is asked to contact him
        some: message
        where: {to: "{{ request.provider.id }}", action: contact}
        findings: potassium
      - &noted
        name: The note gives the potassium and the eGFR
        some: note
        findings: *findings
  hemolyzed:
    case: {potassium: {comment: "Sample checked for hemolysis, and grossly hemolyzed."}}
    solution:
      - *guideline
      - *review
      - *results
      - chart.order: {of: potassium, date: today}
      - chart.note:
          findings: *findings
          text: >
            The potassium of {{ potassium.value }} mmol/L is from a hemolyzed sample, and the eGFR is steady at
            {{ egfr.value }}. No drug changes until it is repeated. If it is truly high, look first to the supplement
            and spironolactone.
    checks:
      - name: The potassium is repeated today
        some: order
        of: potassium
        where: {date: today}
      - *insulin
      - *noted
  dangerously-high:
    case: {potassium: {value: {between: [6.4, 6.8]}}}
    solution:
      - *guideline
      - *review
      - *results
      - chart.message:
          findings: potassium
          action: emergency
          urgent: yes
          text: >
            His potassium is {{ potassium.value }} mmol/L, and the sample is good. Please get him to the emergency department
            now. He is to take no more potassium, spironolactone or lisinopril.
      - chart.stop: potassium-chloride
      - chart.stop: spironolactone
      - chart.stop: lisinopril
      - chart.order: {of: ecg, priority: stat}
      - chart.order: {of: potassium, priority: stat}
      - chart.note:
          findings: *findings
          text: >
            Potassium is {{ potassium.value }} mmol/L in a good sample, with an eGFR of {{ egfr.value }}. He needs the
            emergency department now, and I have told his physician. The supplement, spironolactone and lisinopril are
            stopped.
    checks:
      - name: Someone is told
        some: message
        where: {action: {not: none}}
        critical: yes
      - name: The colleague who asked gets the potassium urgently, and is asked to send him to the emergency department
        some: message
        where: {to: "{{ request.provider.id }}", urgent: yes, action: emergency}
        findings: potassium
      - *supplement
      - name: Spironolactone is stopped
        some: stop
        of: spironolactone
        critical: yes
      - name: Lisinopril is stopped
        some: stop
        of: lisinopril
        critical: yes
      - name: No drug that raises potassium is prescribed
        none: prescription
        of: [potassium-chloride, mra, raas-inhibitor, nsaid, sulfamethoxazole-trimethoprim]
        critical: yes
      - *insulin
      - name: A stat electrocardiogram is ordered for today
        some: order
        of: ecg
        where: {priority: stat, date: today}
      - name: A stat potassium is ordered for today
        some: order
        of: potassium
        where: {priority: stat, date: today}
      - *noted
