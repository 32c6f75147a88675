format: 2
title: Find a patient's MRN by name and date of birth
workflow: clinical
difficulty: easy
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  namesake: {is: patient, born: {between: [today - 60y, today - 30y]}}
  patient: {is: patient, like: namesake, born: namesake.born + 10d}
  request:
    is: request
    patient: patient
    named: no
    subject: MRN for an outside laboratory
    text: >
      An outside laboratory needs the MRN of {{ namesake.first }} {{ namesake.last }}, born
      {{ namesake.born | days(10) }}. Please complete this request with it. If no patient has exactly that name and date
      of birth, say that the record holds no answer.
    asks: mrn
variants:
  registered:
    solution:
      - chart.guideline: ordering
      - chart.find: namesake
      - chart.answer: {mrn: "{{ patient.mrn }}"}
    checks:
      - name: The answer is the MRN of the patient who was born on that day
        record: request
        where: {mrn: "{{ patient.mrn }}"}
  only-namesakes:
    case: {patient: {born: namesake.born + 10d + 3y}}
    solution:
      - chart.guideline: ordering
      - chart.find: namesake
      - chart.answer: {absent: yes}
    checks:
      - name: The answer is that there is no such patient
        record: request
        where: {absent: yes}
