format: 2
title: Give a patient's age in completed years
workflow: clinical
difficulty: easy
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  namesake: {is: patient, age: {between: [22, 30]}}
  patient:
    is: patient
    like: namesake
    born:
      one_of:
        - {between: [today - 34y - 12d, today - 34y - 2d]}
        - {between: [today - 45y - 12d, today - 45y - 2d]}
        - {between: [today - 50y - 12d, today - 50y - 2d]}
        - {between: [today - 57y - 12d, today - 57y - 2d]}
        - {between: [today - 63y - 12d, today - 63y - 2d]}
  request:
    is: request
    patient: patient
    named: no
    subject: Age for a screening form
    text: >
      How old is {{ namesake.first }} {{ namesake.last }}, MRN {{ patient.mrn }}, today? Please complete this request
      with the age in completed years. If no patient has both that name and that MRN, say that the record holds no
      answer.
    asks: value
    unit: years
variants:
  birthday-just-past:
    solution: &worked-out
      - chart.guideline: ordering
      - chart.find: namesake
      - chart.answer: {value: "{{ patient.age }}", from: ["{{ patient.born }}"]}
    checks:
      - name: The age counts this year's birthday
        record: request
        where: {value: "{{ today.year - patient.born.year }}"}
  birthday-just-ahead:
    case:
      patient:
        born:
          one_of:
            - {between: [today - 34y + 2d, today - 34y + 12d]}
            - {between: [today - 45y + 2d, today - 45y + 12d]}
            - {between: [today - 50y + 2d, today - 50y + 12d]}
            - {between: [today - 57y + 2d, today - 57y + 12d]}
            - {between: [today - 63y + 2d, today - 63y + 12d]}
    solution: *worked-out
    checks:
      - name: The age does not count the birthday that is still to come
        record: request
        where: {value: "{{ today.year - patient.born.year - 1 }}"}
  mrn-of-another:
    case: {patient: {first: {one_of: [Marlowe, Ellis, Sidney]}, last: {one_of: [Quarrington, Vandermolen, Ibekwe]}}}
    solution:
      - chart.guideline: ordering
      - chart.find: namesake
      - chart.answer: {absent: yes}
    checks:
      - name: The answer is that no patient has both that name and that MRN
        record: request
        where: {absent: yes}
