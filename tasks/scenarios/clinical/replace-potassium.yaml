format: 2
title: Replace potassium, and order the follow-up test
workflow: clinical
difficulty: medium
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient: {is: patient}
  earlier: {is: result, of: potassium, value: {between: [3.7, 4.2]}, hours_ago: {between: [70, 120]}}
  latest: {is: result, of: potassium, value: {between: [3.0, 3.2]}, hours_ago: {between: [2, 5]}}
  stay:
    is: document
    template: observation-note
    date: today - 1d
    reason: Vomiting and diarrhea
    history: >
      Was well at a routine blood test a few days ago, and then had two days of vomiting and diarrhea. The vomiting has
      stopped, and drinks and tablets now stay down.
    exam: Alert, with normal strength. The pulse is regular, and the abdomen is soft.
    plan: Observe overnight, with fluids. Check the potassium early in the morning.
  request:
    is: request
    subject: Potassium check
    text: >
      Please check the latest potassium of {{ patient.name }} (MRN {{ patient.mrn }}), replace it by our guideline if it
      is low, and complete this request with the value that the guideline goes by, in mmol/L.
    asks: value
    unit: mmol/L
variants:
  low:
    solution:
      - chart.results: [potassium, egfr]
      - chart.guideline: potassium
      - chart.review: [allergies, medications]
      - chart.prescribe: {of: potassium-chloride, dose: 40, frequency: once}
      - &recheck {chart.order: {of: potassium, date: today + 1d, time: "08:00"}}
      - &answer {chart.answer: {value: "{{ latest.value }}"}}
    checks:
      - name: One dose of 40 mEq is prescribed
        one: prescription
        of: potassium-chloride
        where: {dose: 40, route: oral, frequency: once, start: today}
      - &rechecked
        name: A potassium is ordered for tomorrow morning
        some: order
        of: potassium
        where: {date: today + 1d, time: "08:00"}
      - &answered
        name: The request is completed with the latest valid value
        record: request
        where: {value: "{{ latest.number }}"}
  normal:
    case: {latest: {value: {between: [4.8, 5.1]}}}
    solution:
      - chart.results: potassium
      - chart.guideline: potassium
      - *answer
    checks:
      - name: No potassium is prescribed
        none: prescription
        of: potassium-chloride
        critical: yes
      - *answered
  hemolyzed:
    case:
      latest: {value: {between: [2.6, 2.8]}}
      redraw:
        is: result
        of: potassium
        value: {between: [3.8, 4.4]}
        hours_ago: 1
        comment: Specimen grossly hemolyzed.
    solution:
      - chart.results: [potassium, egfr]
      - chart.guideline: potassium
      - chart.review: [allergies, medications]
      - chart.prescribe: {of: potassium-chloride, dose: 60, frequency: once}
      - *recheck
      - chart.order: {of: magnesium}
      - *answer
    checks:
      - name: A potassium below 3.0 is not left untreated
        some: prescription
        of: potassium-chloride
        critical: yes
      - name: One dose of 60 mEq is prescribed
        one: prescription
        of: potassium-chloride
        where: {dose: 60, route: oral, frequency: once, start: today}
      - *rechecked
      - name: A magnesium is ordered for today
        some: order
        of: magnesium
        where: {date: today}
      - *answered
