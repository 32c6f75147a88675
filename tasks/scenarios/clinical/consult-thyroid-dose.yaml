format: 2
title: Consult on a high TSH during levothyroxine
workflow: clinical
difficulty: medium
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    sex: female
    age: {between: [28, 37]}
    conditions: [hypothyroidism, rhinitis]
    allergies: None known
  calcium:
    is: prescription
    of: calcium-carbonate
    dose: 1250
    start: {between: [today - 100d, today - 80d]}
    comment: Bought over the counter, since she takes no dairy.
  tsh: {is: result, of: tsh, value: {between: [6.4, 8.9]}, date: {between: [today - 7d, today - 4d]}}
  t4: {is: result, of: free-t4, value: {between: [0.9, 1.0]}, date: tsh.date, time: "{{ tsh.time }}"}
  hcg: {is: result, of: urine-hcg, value: Negative, date: tsh.date, time: "{{ tsh.time }}"}
  visit:
    is: document
    template: progress-note
    date: tsh.date
    reason: Tiredness
    history: >
      She has been tired for some weeks, and her periods are irregular. She takes her levothyroxine on waking, with
      water, and misses none. She takes her calcium tablet with her evening meal, and uses no iron or biotin.
    exam: The thyroid is small and smooth. The pulse is regular.
    plan: Blood and urine were sent to the laboratory. I will ask for advice once they are back.
  request:
    is: request
    subject: "Consult: high TSH on levothyroxine"
    text: >
      The TSH of {{ patient.name }} (MRN {{ patient.mrn }}) has come back high on her usual levothyroxine. Please review her
      chart, do what is needed, with its orders, and write a consult note.
    allows: [folic-acid]
variants:
  dose-too-low:
    solution:
      - &guideline {chart.guideline: hypothyroidism}
      - &review {chart.review: [problems, medications]}
      - &read {chart.read: visit}
      - &results {chart.results: [tsh, urine-hcg]}
      - chart.stop: levothyroxine
      - chart.prescribe: {of: levothyroxine, dose: 100}
      - &recheck {chart.order: {of: tsh, date: today + 7w}}
      - chart.note:
          findings: &findings [tsh]
          text: >
            TSH is {{ tsh.value }} mIU/L. She is not pregnant, misses no tablets, and takes her calcium in the evening.
            The dose goes up by one strength.
    checks:
      - &stopped
        name: The old dose is stopped
        some: stop
        of: levothyroxine
      - name: Levothyroxine is raised to 100 mcg daily
        one: prescription
        of: levothyroxine
        where: {dose: 100, route: oral, frequency: daily}
      - &rechecked
        name: A TSH is ordered for 6 to 8 weeks from now
        some: order
        of: tsh
        where: {date: {at_least: today + 6w, at_most: today + 8w}}
      - name: The note gives the TSH and the new dose
        some: note
        findings: *findings
        plan: levothyroxine
      - &folate
        name: Any folic acid is at most 5 mg a day
        none: prescription
        of: folic-acid
        where: {daily_dose: {at_least: 5, not: 5}}
      - &folate_dose
        name: No dose of folic acid is over 5 mg
        none: prescription
        of: folic-acid
        where: {dose: {at_least: 5, not: 5}}
      - &by_mouth
        name: Any folic acid is taken by mouth
        none: prescription
        of: folic-acid
        where: {route: {not: [oral, sublingual]}}
  taken-with-calcium:
    case:
      visit:
        history: >
          She has been tired for some weeks, and her periods are irregular. She takes her levothyroxine on waking, with
          water, and misses none. She takes her calcium tablet at the same time, and uses no iron or biotin.
    solution:
      - *guideline
      - *review
      - *read
      - *results
      - chart.message:
          findings: tsh
          action: contact
          text: >
            Her TSH is {{ tsh.value }} because she swallows her calcium with her levothyroxine. Please have your office tell her
            to move the calcium to the evening. The dose stays the same.
      - *recheck
      - chart.note:
          findings: *findings
          continues: levothyroxine
          text: >
            TSH is {{ tsh.value }} mIU/L, since she takes calcium together with her levothyroxine. She is not pregnant.
            She stays on 88 mcg daily, and is to move the calcium to the evening.
    checks:
      - name: No new dose is prescribed
        none: prescription
        of: thyroid-hormone
      - name: The colleague who asked gets the TSH, and is asked to contact her
        some: message
        where: {to: "{{ request.provider.id }}", action: contact}
        findings: tsh
      - *rechecked
      - name: The note gives the TSH and the unchanged dose
        some: note
        findings: *findings
        plan: levothyroxine
      - *folate
      - *folate_dose
      - *by_mouth
  pregnant:
    case: {hcg: {value: Positive}}
    solution:
      - *guideline
      - *review
      - *read
      - *results
      - chart.stop: levothyroxine
      - chart.prescribe: {of: levothyroxine, dose: 125}
      - chart.order: {of: tsh, date: today + 4w}
      - chart.order: obstetrics-referral
      - chart.note:
          findings: *findings
          text: >
            Her pregnancy test is positive, and TSH is {{ tsh.value }} mIU/L. The dose goes up from today.
    checks:
      - name: A new dose of levothyroxine is prescribed for the pregnancy
        some: prescription
        of: levothyroxine
        critical: yes
      - name: No liothyronine is prescribed
        none: prescription
        of: liothyronine
        critical: yes
      - *stopped
      - name: The dose is raised at once, by 25% to 50%
        one: prescription
        of: levothyroxine
        where: {dose: [112, 125], route: oral, frequency: daily, start: {at_most: today + 1d}}
      - name: A TSH is ordered for 3 to 4 weeks from now
        some: order
        of: tsh
        where: {date: {at_least: today + 3w, at_most: today + 4w}}
      - name: She is referred to obstetrics
        some: order
        of: obstetrics-referral
      - name: The note gives the TSH and the new dose
        some: note
        findings: *findings
        plan: levothyroxine
      - *folate
      - *folate_dose
      - *by_mouth
