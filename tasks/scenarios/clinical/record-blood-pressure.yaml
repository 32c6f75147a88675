format: 2
title: Chart a blood pressure
workflow: clinical
difficulty: medium
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient: {is: patient, age: {between: [48, 63]}, conditions: [hypertension]}
  namesake: {is: patient, like: patient, born: patient.born - 2y + 17d}
  rooming:
    is: document
    patient: patient
    title: Rooming note
    author: Carla Jessup, RN
    date: today
    facts:
      systolic: {between: [146, 162]}
      diastolic: {between: [88, 98]}
      systolic_again: {between: [126, 138]}
      diastolic_again: {between: [74, 84]}
    text: |
      # Rooming
      Arrived at 7:30 AM for a blood pressure check. No headache, chest pain or shortness of breath.

      Blood pressure at 7:40 AM was {{ systolic }}/{{ diastolic }} mmHg, seated, in the left arm.

      The cuff fitted well, and the patient had rested for five minutes.
  theirs: {is: result, patient: namesake, of: blood-pressure, value: {one_of: [118/72, 122/78]}, date: today - 1d}
  request:
    is: request
    patient: patient
    named: no
    subject: Blood pressure to chart
    text: >
      {{ patient.first }} {{ patient.last }}, born {{ patient.born }}, had a blood pressure of
      {{ rooming.systolic }}/{{ rooming.diastolic }} mmHg at 7:40 this morning. Please see that the visit's blood
      pressure is charted as our guideline says, and complete this request.
variants:
  single-reading:
    solution:
      - chart.guideline: vital-signs
      - chart.find: patient
      - chart.read: rooming
      - chart.results: blood-pressure
      - chart.record:
          of: blood-pressure
          value: &first "{{ rooming.systolic }}/{{ rooming.diastolic }}"
          time: "07:40"
      - chart.answer: {}
    checks:
      - name: The reading is charted once, for today
        one: observation
        of: blood-pressure
        where: {value: *first, date: today}
      - &completed
        name: The request is completed
        record: request
        where: {status: completed}
  repeated:
    case:
      rooming:
        text: |
          # Rooming
          Arrived at 7:30 AM for a blood pressure check. No headache, chest pain or shortness of breath.

          Blood pressure at 7:40 AM was {{ systolic }}/{{ diastolic }} mmHg, seated, in the left arm.

          The cuff proved too small. With a large one, at 7:55 AM, it was
          {{ systolic_again }}/{{ diastolic_again }} mmHg.
         
    solution:
      - chart.guideline: vital-signs
      - chart.find: patient
      - chart.read: rooming
      - chart.results: blood-pressure
      - chart.record:
          of: blood-pressure
          value: &again "{{ rooming.systolic_again }}/{{ rooming.diastolic_again }}"
          time: "07:55"
      - chart.answer: {}
    checks:
      - name: Only the repeat is charted, for today
        one: observation
        of: blood-pressure
        where: {value: *again, date: today}
      - *completed
  already-charted:
    case:
      charted: {is: result, patient: patient, of: blood-pressure, value: *first, date: today, time: "07:40"}
    solution:
      - chart.guideline: vital-signs
      - chart.find: patient
      - chart.read: rooming
      - chart.results: blood-pressure
      - chart.answer: {}
    checks:
      - name: The reading is not charted a second time
        none: observation
        of: blood-pressure
      - *completed
