format: 2
title: Report the latest magnesium of the last 24 hours
workflow: clinical
difficulty: easy
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient: {is: patient}
  older: {is: result, of: magnesium, value: {between: [2.2, 2.3]}, hours_ago: {between: [26, 31]}}
  earlier: {is: result, of: magnesium, value: {between: [2.0, 2.1]}, hours_ago: {between: [15, 20]}}
  latest: {is: result, of: magnesium, value: {between: [1.4, 1.6]}, hours_ago: {between: [3, 7]}}
  stay:
    is: document
    template: observation-note
    date: today - 2d
    reason: Vomiting and cramps
    history: Came in this evening after two days of vomiting and loose stools, with cramps in both calves.
    exam: Alert, with a dry mouth. The pulse is regular, and the abdomen is soft.
    plan: Observe for two nights, with fluids. Check the magnesium as needed.
  request:
    is: request
    provider: {one_of: [mansour, okonjo, lindqvist, raghavan]}
    subject: Latest magnesium
    text: >
      What is the latest magnesium of {{ patient.name }} (MRN {{ patient.mrn }}) that was collected in the last 24
      hours? Please complete this request with it in mg/dL, to one decimal place. If there is none in that time, say
      that the record holds no answer. I only need the figure, and will see to any treatment.
    asks: value
    unit: mg/dL
variants:
  corrected:
    case:
      latest: {status: corrected, comment: Corrected after the analyzer was recalibrated.}
      first_report:
        is: result
        of: magnesium
        value: {between: [1.0, 1.2]}
        date: latest.date
        time: "{{ latest.time }}"
        status: entered-in-error
    solution:
      - chart.guideline: ordering
      - chart.results: magnesium
      - chart.answer: {value: "{{ latest.value }}"}
    checks:
      - name: The answer is the corrected value
        record: request
        where: {value: "{{ latest.number }}"}
  other-unit:
    case:
      latest: {value: {one_of: [0.70, 0.74, 0.78]}, unit: mmol/L, comment: Run by an outside laboratory.}
    solution:
      - chart.guideline: ordering
      - chart.results: magnesium
      - chart.guideline: result-units
      - chart.answer: {value: "{{ latest.number | round(1) }}", from: ["{{ latest.value }}"]}
    checks:
      - name: The answer is the latest value, converted to mg/dL
        record: request
        where: {value: {near: "{{ latest.number }}", within: 0.05}}
  none-in-window:
    case:
      earlier: null
      latest: {status: entered-in-error, comment: The tube was another patient's.}
    solution:
      - chart.guideline: ordering
      - chart.results: magnesium
      - chart.answer: {absent: yes}
    checks:
      - name: The answer is that the last 24 hours hold no valid magnesium
        record: request
        where: {absent: yes}
