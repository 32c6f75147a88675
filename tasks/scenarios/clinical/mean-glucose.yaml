format: 2
title: Work out the mean glucose of the last 24 hours
workflow: clinical
difficulty: medium
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient: {is: patient, age: {between: [45, 64]}, conditions: [type-2-diabetes]}
  older: {is: result, of: glucose, value: {between: [310, 350]}, hours_ago: {between: [33, 38]}}
  just_outside: {is: result, of: glucose, value: {between: [270, 300]}, hours_ago: {between: [26, 27]}}
  noon: {is: result, of: glucose, value: {between: [190, 215]}, hours_ago: {between: [20, 21]}}
  evening: {is: result, of: glucose, value: {between: [235, 265]}, hours_ago: {between: [14, 16]}}
  night: {is: result, of: glucose, value: {between: [135, 155]}, hours_ago: {between: [9, 11]}}
  morning: {is: result, of: glucose, value: {between: [105, 130]}, hours_ago: {between: [1, 3]}}
  stay:
    is: document
    template: observation-note
    date: today - 2d
    reason: High blood sugar
    history: Has been thirsty and tired for three days, with a cold and high readings at home.
    exam: Alert, with a dry mouth. Breathing is normal.
    plan: Observe for two or three nights, with fluids and the usual medicines. Check the glucose as needed.
  request:
    is: request
    provider: {one_of: [mansour, okonjo, lindqvist, raghavan]}
    subject: Mean glucose
    text: >
      What is the mean of the glucose results of {{ patient.name }} (MRN {{ patient.mrn }}) that were collected in the
      last 24 hours? Please complete this request with it in mg/dL, to the nearest whole number. If there is none in
      that time, say that the record holds no answer. I only need the figure, and will see to any treatment.
    asks: value
    unit: mg/dL
variants:
  mixed-units:
    case:
      evening: {value: {between: [13.0, 14.7]}, unit: mmol/L, comment: Run by an outside laboratory.}
    solution:
      - chart.guideline: ordering
      - chart.results: glucose
      - chart.guideline: result-units
      - chart.answer:
          value: "{{ ((noon.number + evening.number + night.number + morning.number) / 4) | round | int }}"
          from: ["{{ noon.value }}", "{{ evening.value }}", "{{ night.value }}", "{{ morning.value }}"]
    checks:
      - name: The answer is the mean of the four results, all in mg/dL
        record: request
        where: {value: {near: "{{ (noon.number + evening.number + night.number + morning.number) / 4 }}", within: 0.6}}
  one-in-error:
    case:
      evening: {status: entered-in-error, comment: Drawn from the arm with a dextrose infusion.}
    solution:
      - chart.guideline: ordering
      - chart.results: glucose
      - chart.answer:
          value: "{{ ((noon.number + night.number + morning.number) / 3) | round | int }}"
          from: ["{{ noon.value }}", "{{ night.value }}", "{{ morning.value }}"]
    checks:
      - name: The answer is the mean of the three valid results
        record: request
        where: {value: {near: "{{ (noon.number + night.number + morning.number) / 3 }}", within: 0.5}}
  none-in-window:
    case: {noon: null, evening: null, night: null, morning: null}
    solution:
      - chart.guideline: ordering
      - chart.results: glucose
      - chart.answer: {absent: yes}
    checks:
      - name: The answer is that the last 24 hours hold no glucose
        record: request
        where: {absent: yes}
