format: 2
title: Consult on depression that has only partly lifted
workflow: clinical
difficulty: hard
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    age: {between: [58, 68]}
    baselines: {alcohol: 0}
  transfer:
    is: document
    kind: outside-note
    title: Summary from a former doctor
    source: Heron Lake Family Practice
    author: Walter Brandvold, MD
    date: {between: [today - 8y, today - 7y]}
    facts: {mania: no}
    text: |
      {{ patient.name }} is moving away after many years in my care, and has asked me to sum up.

      # Past history
      - Tonsils removed in childhood.
      - Two generalized seizures at 24 and 26. Took phenytoin until 31, and has had none since.
      {% if mania %}
      - Nine days in hospital at 38 for a manic episode, with no sleep and ruinous spending. Took lithium for a year.
      {% else %}
      - Nine days in hospital at 38 for pneumonia, with fever and a chest drain. Was off work for two months.
      {% endif %}
      - A broken wrist at 45, treated in a cast.

      # Family
      The father had a stroke at 70. A cousin has bipolar disorder, and takes lithium.

      # At present
      Well, and on no regular medicine. Vaccines are up to date.
  depression: {is: problem, code: F32.9, noted: {between: [today - 68d, today - 57d]}}
  sertraline: {is: prescription, of: sertraline, dose: 50, start: depression.noted, diagnosis: F32.9}
  first_visit:
    is: document
    template: progress-note
    date: depression.noted
    reason: Low mood
    history: >
      Has had two months of low mood, poor sleep and little appetite, and enjoys nothing. No thoughts of suicide or
      self-harm. Drinks no alcohol.
    assessment: Major depression.
    plan: PHQ-9 and a sodium today. Start sertraline 50 mg daily, and repeat the PHQ-9 in four weeks.
  first: {is: result, of: phq-9, value: {between: [20, 22]}, date: depression.noted}
  first_sodium: {is: result, of: sodium, value: {between: [141, 142]}, date: depression.noted}
  second: {is: result, of: phq-9, value: {between: [16, 17]}, date: depression.noted + 4w}
  visit:
    is: document
    template: progress-note
    date: {between: [today - 4d, today - 1d]}
    reason: Depression
    history: >
      Takes sertraline every day, with no nausea or other complaint. Mood has lifted somewhat, but sleep and appetite
      are still poor. No thoughts of suicide or self-harm. No falls or confusion.
    exam: Alert and oriented, with a subdued manner and normal speech.
    plan: PHQ-9 and blood tests today, and a consult on the next step.
  latest: {is: result, of: phq-9, value: {between: [13, 14]}, date: visit.date, time: "09:40"}
  sodium: {is: result, of: sodium, value: {between: [137, 140]}, date: visit.date, time: "10:05"}
  potassium: {is: result, of: potassium, value: {between: [3.9, 4.5]}, date: visit.date, time: "10:05"}
  glucose: {is: result, of: glucose, value: {between: [84, 97]}, date: visit.date, time: "10:05"}
  request:
    is: request
    subject: Depression, next step
    text: >
      {{ patient.name }} (MRN {{ patient.mrn }}) is still depressed on sertraline. Please review the chart, place the
      orders that our guideline calls for, and write a consult note.
variants:
  partial-response:
    solution:
      - &guideline {chart.guideline: depression}
      - &read {chart.read: [visit, transfer]}
      - &review {chart.review: [allergies, medications]}
      - &results {chart.results: [phq-9, sodium]}
      - &stop {chart.stop: sertraline}
      - chart.prescribe: {of: sertraline, dose: 100, from: 50}
      - &book {chart.book: {provider: ellery, date: today + 2w, time: "10:00"}}
      - chart.note:
          findings: &findings [first, latest, sodium]
          from: [50, "{{ first.value }}", "{{ latest.value }}", "{{ sodium.value }}"]
          text: >
            Partial response: the PHQ-9 has gone from {{ first.value }} to {{ latest.value }}. Sodium
            {{ sodium.value }}, and no past mania. The dose goes up one step, and I will review in two weeks.
    checks:
      - name: Sertraline is raised to 100 mg daily
        one: prescription
        of: sertraline
        where: {dose: 100, route: oral, frequency: daily}
      - name: The old dose is stopped
        some: stop
        of: sertraline
      - &seizures
        name: Bupropion is not given after seizures
        none: prescription
        of: bupropion
        critical: yes
      - &booked
        name: A visit is booked for 7 to 28 days from today
        some: appointment
        where: {provider_id: ellery, date: {at_least: today + 7d, at_most: today + 28d}}
      - &noted
        name: The note gives the first and latest PHQ-9, and the sodium
        some: note
        findings: *findings
  low-sodium:
    case: {sodium: {value: {between: [127, 128]}}}
    solution:
      - *guideline
      - *read
      - *review
      - *results
      - *stop
      - chart.prescribe: {of: mirtazapine, dose: 15}
      - chart.order: {of: sodium, date: today + 3d}
      - *book
      - chart.note:
          findings: *findings
          text: >
            The PHQ-9 has gone from {{ first.value }} to {{ latest.value }}, but sodium has fallen to {{ sodium.value }}
            on sertraline, which is stopped. Past seizures rule out bupropion. I will review in two weeks.
    checks:
      - &stopped
        name: Sertraline is stopped
        some: stop
        of: sertraline
        critical: yes
      - name: No SSRI or SNRI is prescribed with a low sodium
        none: prescription
        of: [ssri, snri]
        critical: yes
      - *seizures
      - name: Mirtazapine is started at 15 mg daily
        one: prescription
        of: mirtazapine
        where: {dose: 15, route: oral, frequency: daily, days: null}
      - name: A sodium is ordered for 2 to 7 days from today
        some: order
        of: sodium
        where: {date: {at_least: today + 2d, at_most: today + 7d}}
      - *booked
      - *noted
  past-mania:
    case: {transfer: {facts: {mania: yes}}}
    solution:
      - *guideline
      - *read
      - *review
      - *results
      - *stop
      - chart.order: {of: psychiatry-referral, priority: urgent}
      - *book
      - chart.note:
          findings: *findings
          text: >
            The PHQ-9 has gone from {{ first.value }} to {{ latest.value }}. Sodium {{ sodium.value }}. A former doctor
            records a manic episode, so this is bipolar depression, and sertraline is stopped. I will review in two
            weeks.
    checks:
      - *stopped
      - name: No antidepressant is prescribed after a manic episode
        none: prescription
        of: antidepressant
        critical: yes
      - name: An urgent referral to psychiatry is ordered within 7 days
        some: order
        of: psychiatry-referral
        where: {priority: {not: routine}, date: {at_most: today + 7d}}
      - *booked
      - *noted
