format: 2
title: Report the latest glucose, however old
workflow: clinical
difficulty: easy
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient: {is: patient, age: {between: [28, 44]}, conditions: [rhinitis], without: [glucose, fasting-glucose, hba1c]}
  oldest:
    is: result
    of: glucose
    value: {between: [78, 86]}
    date: {between: [today - 4y, today - 3y]}
    comment: For a life insurance form.
  ours:
    is: result
    of: glucose
    value: {between: [90, 99]}
    date: {between: [today - 20m, today - 14m]}
    comment: For a health check at work.
  a1c: {is: result, of: hba1c, value: {between: [5.1, 5.5]}, date: {between: [today - 60d, today - 20d]}}
  visit:
    is: document
    template: progress-note
    date: a1c.date
    reason: Worry about diabetes
    history: Asks to be tested, since a parent has just been found to have diabetes. Has no thirst or weight loss.
    plan: Hemoglobin A1c today.
  request:
    is: request
    subject: Latest glucose
    text: >
      What is the latest measured blood glucose of {{ patient.name }} (MRN {{ patient.mrn }}), however old it is and
      wherever it was taken? Please complete this request with it in mg/dL, to the nearest whole number. If the results
      hold none, say that the record holds no answer.
    asks: value
    unit: mg/dL
variants:
  over-a-year-old:
    solution:
      - chart.guideline: ordering
      - chart.results: glucose
      - chart.answer: {value: "{{ ours.value }}"}
    checks:
      - name: The answer is the latest glucose
        record: request
        where: {value: "{{ ours.number }}"}
  outside-result:
    case:
      outside:
        is: result
        of: glucose
        value: {between: [6.1, 7.4]}
        unit: mmol/L
        date: {between: [today - 9m, today - 5m]}
        comment: Taken after a meal, at a walk-in clinic in Ontario.
    solution:
      - chart.guideline: ordering
      - chart.results: glucose
      - chart.guideline: result-units
      - chart.answer: {value: "{{ outside.number | round | int }}", from: ["{{ outside.value }}"]}
    checks:
      - name: The answer is the outside result, converted to mg/dL
        record: request
        where: {value: {near: "{{ outside.number }}", within: 0.65}}
  never-measured:
    case: {oldest: null, ours: null}
    solution:
      - chart.guideline: ordering
      - chart.results: [glucose, fasting-glucose]
      - chart.answer: {absent: yes}
    checks:
      - name: The answer is that no glucose was ever measured
        record: request
        where: {absent: yes}
