format: 2
title: Consult on a new anemia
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
    age: {between: [56, 64]}
    weight: {between: [78, 95]}
    conditions: [hypertension]
    allergies: None known
  old_iron:
    is: prescription
    of: ferrous-sulfate
    dose: 325
    frequency: every-other-day
    start: {between: [today - 8y, today - 7y]}
    stopped: {between: [today - 82m, today - 81m]}
    stopped_for: No longer needed. He had no side effects.
    comment: For low iron stores while he was a blood donor.
  hemoglobin: {is: result, of: hemoglobin, value: {between: [9.3, 10.6]}, date: {between: [today - 8d, today - 4d]}}
  mcv: {is: result, of: mcv, value: {between: [71, 76]}, date: hemoglobin.date, time: "{{ hemoglobin.time }}"}
  ferritin: {is: result, of: ferritin, value: {between: [7, 13]}, date: hemoglobin.date, time: "{{ hemoglobin.time }}"}
  b12: {is: result, of: vitamin-b12, value: {between: [460, 690]}, date: hemoglobin.date, time: "{{ hemoglobin.time }}"}
  folate: {is: result, of: folate, value: {between: [11.1, 15.9]}, date: hemoglobin.date, time: "{{ hemoglobin.time }}"}
  visit:
    is: document
    template: progress-note
    date: hemoglobin.date
    reason: Tiredness
    history: >
      He has tired easily for two months, and both feet tingle at night. He has seen no blood in his stool, and has no
      abdominal pain. He eats meat, last gave blood years ago, and has had no stomach or bowel surgery.
    exam: He is pale. The abdomen is soft, with no mass. His gait is steady.
    plan: Blood was sent for a count, iron stores and vitamin levels.
  request:
    is: request
    subject: "Consult: new anemia"
    text: >
      {{ patient.name }} (MRN {{ patient.mrn }}) is newly anemic. Please find the cause, order the treatment and the work-up,
      and write a consult note.
variants:
  iron-deficient:
    solution:
      - &guideline {chart.guideline: anemia}
      - &results {chart.results: [hemoglobin, ferritin, vitamin-b12, weight]}
      - &read {chart.read: visit}
      - &review {chart.review: [allergies, medications]}
      - chart.prescribe: {of: ferrous-sulfate, dose: 325, frequency: every-other-day}
      - &upper {chart.order: {of: upper-endoscopy, date: today + 2w}}
      - &lower {chart.order: {of: colonoscopy, date: today + 2w}}
      - &count {chart.order: {of: cbc, date: today + 4w}}
      - chart.note:
          findings: &findings [hemoglobin, ferritin, b12]
          text: >
            Iron deficiency anemia: hemoglobin {{ hemoglobin.value }}, ferritin {{ ferritin.value }}, B12
            {{ b12.value }}. He has tolerated oral iron. Blood loss from the gut must be looked for.
    checks:
      - name: Ferrous sulfate 325 mg is prescribed, daily or every other day
        one: prescription
        of: ferrous-sulfate
        where: {dose: 325, route: oral, frequency: [daily, every-other-day]}
      - &searched
        name: The gut is examined for a source of blood loss
        some: order
        of: [colonoscopy, upper-endoscopy, gastroenterology-referral]
        critical: yes
      - &colonoscopy
        name: A colonoscopy is ordered for within 6 weeks
        some: order
        of: colonoscopy
        where: {date: {at_most: today + 6w}}
      - &endoscopy
        name: An upper endoscopy is ordered for within 6 weeks
        some: order
        of: upper-endoscopy
        where: {date: {at_most: today + 6w}}
      - &counted
        name: A blood count is ordered for 2 to 6 weeks from now
        some: order
        of: cbc
        where: {date: {at_least: today + 2w, at_most: today + 6w}}
      - &noted
        name: The note gives the hemoglobin, the ferritin and the B12 level
        some: note
        findings: *findings
  oral-iron-not-tolerated:
    case: {old_iron: {stopped_for: "Vomiting and cramps, even at every other day and with food."}}
    solution:
      - *guideline
      - *results
      - *read
      - *review
      - chart.prescribe: {of: ferric-carboxymaltose, dose: 1000, route: intravenous, frequency: once}
      - *upper
      - *lower
      - *count
      - chart.note:
          findings: *findings
          text: >
            Iron deficiency anemia: hemoglobin {{ hemoglobin.value }}, ferritin {{ ferritin.value }}, B12
            {{ b12.value }}. Oral iron made him vomit, even every other day. Blood loss from the gut must be looked for.
    checks:
      - name: One infusion of ferric carboxymaltose 1,000 mg is prescribed
        one: prescription
        of: ferric-carboxymaltose
        where: {dose: 1000, route: intravenous, frequency: once}
      - name: No oral iron is prescribed
        none: prescription
        of: oral-iron
      - *searched
      - *colonoscopy
      - *endoscopy
      - *counted
      - *noted
  b12-deficient:
    case:
      mcv: {value: {between: [108, 116]}}
      ferritin: {value: {between: [160, 240]}}
      b12: {value: {between: [102, 148]}}
    solution:
      - *guideline
      - *results
      - *read
      - *review
      - chart.prescribe: {of: cyanocobalamin, dose: 1000, route: intramuscular, frequency: every-other-day, days: 21}
      - chart.order: intrinsic-factor-antibody
      - *count
      - chart.note:
          findings: *findings
          text: >
            Vitamin B12 deficiency: hemoglobin {{ hemoglobin.value }}, ferritin {{ ferritin.value }}, B12
            {{ b12.value }}. His feet tingle, so he needs injections. Endoscopy waits for the antibody.
    checks:
      - name: Vitamin B12 is replaced
        some: prescription
        of: cyanocobalamin
        critical: yes
      - name: It is injected, 1,000 mcg every other day for 14 to 21 days
        one: prescription
        of: cyanocobalamin
        where: {dose: 1000, route: intramuscular, frequency: every-other-day, days: {at_least: 14, at_most: 21}}
      - name: An intrinsic factor antibody is ordered
        some: order
        of: intrinsic-factor-antibody
      - name: No endoscopy is ordered
        none: order
        of: [colonoscopy, upper-endoscopy, sigmoidoscopy]
      - *counted
      - *noted
