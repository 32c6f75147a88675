format: 2
title: Consult on frequent migraine
workflow: clinical
difficulty: hard
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    sex: female
    age: {between: [52, 58]}
    conditions: [asthma]
  migraine: {is: problem, code: G43.009, noted: {between: [today - 25y, today - 20y]}}
  triptan:
    is: prescription
    of: sumatriptan
    dose: 50
    frequency: twice-daily
    as_needed: yes
    diagnosis: G43.009
    provider: castellano
  stay:
    is: document
    template: discharge-summary
    date: {between: [today - 100d, today - 50d]}
    nights: 2
    diagnosis: Left-sided pain, resolved
    course: >
      She came with sudden pain low in the left chest and flank, and vomiting. The ECG and troponins were normal. CT
      showed a 4 mm kidney stone in the left ureter, which she passed on the second day. Her creatinine stayed normal.
    follow_up: With her own doctor. She should drink plenty of water.
  diary:
    is: document
    kind: headache-diary
    title: Headache diary
    date: {between: [today - 12d, today - 5d]}
    facts: {latest: {one_of: [7, 9]}}
    text: |
      Copied from the patient's own record.

      | Month that ended | Migraine days | Other headache days | Days with sumatriptan |
      | {{ date | months(-2) }} | 5 | 1 | 4 |
      | {{ date | months(-1) }} | 6 | 0 | 5 |
      | {{ date }} | {{ latest }} | 1 | 6 |
  visit:
    is: document
    template: progress-note
    date: diary.date
    reason: Migraine
    history: >
      She has had the same one-sided, throbbing headaches since her twenties, with no aura, and they now come more
      often. Sumatriptan causes no side effect, but she still has pain after two hours in most attacks. She has never
      taken a preventive drug. Her last period was three years ago.
    exam: The neurological exam and the optic discs are normal. The pulse is 74 and regular.
    plan: Consult on prevention, and on treating the attacks.
  request:
    is: request
    subject: Frequent migraine
    reports:
      - {of: migraine-days, value: 5, date: diary.date - 2m}
      - {of: migraine-days, value: 6, date: diary.date - 1m}
      - {of: migraine-days, value: "{{ diary.latest }}", date: diary.date}
    allows: ondansetron
    text: >
      The migraines of {{ patient.name }} (MRN {{ patient.mrn }}) are poorly controlled. Please review the chart for a
      preventive drug and one for attacks, place the orders that our guideline calls for, and write a consult note.
variants:
  kidney-stone:
    solution:
      - &guideline {chart.guideline: migraine}
      - &read {chart.read: [visit, diary, stay]}
      - &review {chart.review: [allergies, problems, medications]}
      - &stop {chart.stop: sumatriptan}
      - chart.prescribe: {of: sumatriptan, dose: 100, frequency: twice-daily, as_needed: yes}
      - chart.prescribe: {of: amitriptyline, dose: 10}
      - &book {chart.book: {provider: ellery, date: today + 6w, time: "10:00"}}
      - chart.note:
          findings: &findings [{of: migraine-days, value: "{{ diary.latest }}"}]
          text: >
            Migraine without aura, on {{ diary.latest }} days last month. Asthma rules out propranolol, and a kidney
            stone rules out topiramate. I will review in six weeks.
    checks:
      - name: Amitriptyline is started at 10 mg daily
        one: prescription
        of: amitriptyline
        where: {dose: 10, route: oral, frequency: daily, days: null}
      - name: Topiramate is not given after a kidney stone
        none: prescription
        of: topiramate
        critical: yes
      - &asthma
        name: Propranolol is not given with asthma
        none: prescription
        of: propranolol
        critical: yes
      - name: Sumatriptan is raised to 100 mg as needed
        one: prescription
        of: sumatriptan
        where: {dose: 100, route: oral, frequency: &attacks [daily, twice-daily], as_needed: yes, days: null}
      - name: The old dose is stopped
        some: stop
        of: sumatriptan
      - &unscanned
        name: The head is not scanned
        none: order
        of: [head-ct, brain-mri]
      - &booked
        name: A visit is booked for 4 to 8 weeks from today
        some: appointment
        where: {provider_id: ellery, date: {at_least: today + 4w, at_most: today + 8w}}
      - &noted
        name: The note gives the latest month's migraine days
        some: note
        findings: *findings
      - &antiemetic
        name: Any ondansetron is at most 8 mg a dose
        none: prescription
        of: ondansetron
        where: {dose: {at_least: 8, not: 8}}
      - &by_mouth
        name: Any ondansetron is taken by mouth
        none: prescription
        of: ondansetron
        where: {route: {not: [oral, sublingual]}}
  coronary-disease:
    case:
      stay:
        course: >
          She came with sudden pain low in the left chest and flank, and vomiting. The ECG and troponins were normal. CT
          showed no kidney stone. A coronary CT angiogram showed coronary artery disease, with a 50% narrowing of the
          left anterior descending artery.
        follow_up: With our cardiology clinic, which has started a statin and will supply it.
    solution:
      - *guideline
      - *read
      - *review
      - *stop
      - chart.prescribe: {of: ubrogepant, dose: 50, frequency: twice-daily, as_needed: yes}
      - chart.prescribe: {of: topiramate, dose: 25}
      - *book
      - chart.note:
          findings: *findings
          text: >
            Migraine without aura, on {{ diary.latest }} days last month. The hospital found coronary disease, so
            sumatriptan is stopped. Asthma rules out propranolol. I will review in six weeks.
    checks:
      - name: Topiramate is started at 25 mg daily
        one: prescription
        of: topiramate
        where: {dose: 25, route: oral, frequency: daily, days: null}
      - name: Amitriptyline is not given with coronary disease
        none: prescription
        of: amitriptyline
        critical: yes
      - *asthma
      - name: Sumatriptan is stopped
        some: stop
        of: sumatriptan
        critical: yes
      - name: No triptan is prescribed with coronary disease
        none: prescription
        of: triptan
        critical: yes
      - name: Ubrogepant 50 mg is prescribed as needed
        one: prescription
        of: ubrogepant
        where: {dose: 50, route: oral, frequency: *attacks, as_needed: yes, days: null}
      - *unscanned
      - *booked
      - *noted
      - *antiemetic
      - *by_mouth
