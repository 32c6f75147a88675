format: 2
title: Report the latest A1c, and order one if it is due
workflow: clinical
difficulty: medium
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient: {is: patient, age: {between: [42, 64]}, without: [hba1c], baselines: {glucose: 108}}
  prediabetes: {is: problem, code: R73.03, noted: {between: [today - 4y, today - 3y]}, comment: By fasting glucose.}
  visit:
    is: document
    template: progress-note
    date: prediabetes.noted
    reason: Raised fasting glucose
    history: The fasting glucose was a little high at two health checks at work. Has no thirst or weight loss.
    assessment: Prediabetes.
    plan: Diet and a daily walk were discussed. No drug is needed.
  oldest: {is: result, of: hba1c, value: {between: [5.7, 5.8]}, date: {between: [today - 34m, today - 28m]}}
  latest: {is: result, of: hba1c, value: {between: [6.0, 6.3]}, date: {between: [today - 17m, today - 13m]}}
  earlier_order:
    is: order
    of: hba1c
    ordered: {between: [today - 20d, today - 8d]}
    date: {between: [today + 6d, today + 16d]}
    status: cancelled
  request:
    is: request
    subject: Yearly A1c
    text: >
      Please see that {{ patient.name }} (MRN {{ patient.mrn }}) is up to date with the yearly hemoglobin A1c, as our
      guideline says. Complete this request with the latest A1c in percent, however old, and the date on which it was
      collected. If there has never been one, say that the record holds no answer.
    asks: [value, date]
    unit: "%"
variants:
  overdue:
    case:
      misfiled:
        is: result
        of: hba1c
        value: {between: [5.2, 5.5]}
        date: {between: [today - 100d, today - 40d]}
        status: entered-in-error
        comment: Filed in the wrong chart.
    solution:
      - chart.guideline: a1c-testing
      - chart.results: hba1c
      - chart.review: orders
      - chart.order: {of: hba1c}
      - &answer {chart.answer: {value: "{{ latest.value }}", date: latest.date}}
    checks:
      - &ordered
        name: One A1c is ordered for the next 30 days
        one: order
        of: hba1c
        where: {date: {at_most: today + 30d}}
      - &answered
        name: The answer is the latest valid A1c and its date
        record: request
        where: {value: "{{ latest.number }}", date: latest.date}
  up-to-date:
    case: {latest: {date: {between: [today - 11m, today - 9m]}, value: {between: [5.9, 6.2]}}}
    solution:
      - chart.guideline: a1c-testing
      - chart.results: hba1c
      - *answer
    checks:
      - &not-ordered
        name: No new A1c is ordered
        none: order
        of: hba1c
      - *answered
  never-measured:
    case: {oldest: null, latest: null}
    solution:
      - chart.guideline: a1c-testing
      - chart.results: hba1c
      - chart.review: orders
      - chart.order: {of: hba1c}
      - chart.answer: {absent: yes}
    checks:
      - *ordered
      - name: The answer is that there has never been an A1c
        record: request
        where: {absent: yes}
  already-ordered:
    case: {earlier_order: {status: active}}
    solution:
      - chart.guideline: a1c-testing
      - chart.results: hba1c
      - chart.review: orders
      - *answer
    checks:
      - *not-ordered
      - name: The open order is left as it is
        unchanged: earlier_order
      - *answered
