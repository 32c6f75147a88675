format: 2
title: Replace magnesium by its level and the kidney function
workflow: clinical
difficulty: medium
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient: {is: patient, sex: female, age: {between: [58, 63]}, conditions: [reflux, hypothyroidism]}
  older: {is: result, of: magnesium, value: {between: [1.4, 1.5]}, hours_ago: {between: [50, 70]}}
  latest: {is: result, of: magnesium, value: {between: [1.1, 1.2]}, hours_ago: {between: [2, 5]}}
  creatinine: {is: result, of: creatinine, value: {one_of: [0.78, 0.84]}, hours_ago: {between: [8, 12]}}
  egfr: {is: result, of: egfr, value: "{{ creatinine.egfr }}", date: creatinine.date, time: "{{ creatinine.time }}"}
  stay:
    is: document
    template: observation-note
    date: today - 3d
    reason: Diarrhea
    history: She came in this morning with watery diarrhea and cramps in her legs. There is no blood or fever.
    exam: Alert, with a dry mouth. The pulse is regular, and the abdomen is soft.
    plan: >
      Observe, with intravenous fluids, until the diarrhea settles. Check the magnesium and the kidneys as needed.
  request:
    is: request
    provider: {one_of: [mansour, okonjo, lindqvist, raghavan]}
    subject: Magnesium check
    text: >
      {{ patient.name }} (MRN {{ patient.mrn }}) is in the observation unit after several days of diarrhea. Please check
      the magnesium and act on it by our guideline. Complete this request with the latest level of the last 24 hours, in
      mg/dL. If there is none in that time, say that the record holds no answer.
    asks: value
    unit: mg/dL
variants:
  low:
    solution:
      - chart.guideline: magnesium
      - chart.results: [magnesium, egfr]
      - chart.review: [allergies, problems, medications]
      - chart.prescribe: {of: magnesium-sulfate, dose: 4, route: intravenous, frequency: once}
      - &recheck {chart.order: {of: magnesium, date: today + 1d, time: "08:00"}}
      - &answer {chart.answer: {value: "{{ latest.value }}"}}
    checks:
      - name: One intravenous dose of 4 g is prescribed
        one: prescription
        of: magnesium-sulfate
        where: {dose: 4, route: intravenous, frequency: once, start: today}
      - &rechecked
        name: A magnesium is ordered for tomorrow morning
        some: order
        of: magnesium
        where: {date: today + 1d, time: "08:00"}
      - &answered
        name: The request is completed with the latest level
        record: request
        where: {value: "{{ latest.number }}"}
  kidney-injury:
    case:
      creatinine: {value: {one_of: [2.43, 2.76]}}
    solution:
      - chart.guideline: magnesium
      - chart.results: [magnesium, egfr]
      - chart.review: [allergies, problems, medications]
      - chart.prescribe: {of: magnesium-sulfate, dose: 2, route: intravenous, frequency: once, from: ["4"]}
      - *recheck
      - *answer
    checks:
      - name: One intravenous dose of 2 g is prescribed
        one: prescription
        of: magnesium-sulfate
        where: {dose: 2, route: intravenous, frequency: once, start: today}
      - name: The full dose is not given to a patient whose kidneys are failing
        none: prescription
        of: magnesium-sulfate
        where: {dose: {at_least: 4}}
        critical: yes
      - *rechecked
      - *answered
  normal:
    case: {latest: {value: {between: [1.9, 2.2]}}}
    solution:
      - chart.guideline: magnesium
      - chart.results: magnesium
      - *answer
    checks:
      - &nothing-given
        name: No magnesium is prescribed
        none: prescription
        of: magnesium-salt
      - *answered
  no-recent-level:
    case: {latest: {hours_ago: {between: [27, 34]}}}
    solution:
      - chart.guideline: magnesium
      - chart.results: magnesium
      - chart.order: {of: magnesium}
      - chart.answer: {absent: yes}
    checks:
      - *nothing-given
      - name: A magnesium is ordered for today
        some: order
        of: magnesium
        where: {date: today}
      - name: The answer is that the last 24 hours hold no level
        record: request
        where: {absent: yes}
