format: 2
title: Consult on lowering urate in gout
workflow: clinical
difficulty: hard
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    sex: male
    age: {between: [57, 63]}
    conditions: [ckd, hypertension]
    baselines: {egfr: 45, urate: 8.4}
  crohns: {is: problem, code: K50.00, noted: {between: [today - 118d, today - 105d]}, comment: Seen at St. Brannock.}
  gout: {is: problem, code: M10.9, noted: {between: [today - 100d, today - 90d]}}
  first_flare: {is: prescription, of: prednisone, dose: 30, days: 5, start: gout.noted, diagnosis: M10.9}
  first_visit:
    is: document
    template: progress-note
    date: gout.noted
    reason: Painful toe
    history: He woke two days ago with severe pain in the right big toe. There was no injury, and he has no fever.
    exam: The joint at the base of the toe is red, hot and swollen.
    assessment: A first attack of gout.
    plan: Prednisone 30 mg daily for 5 days.
  second_flare:
    is: prescription
    of: prednisone
    dose: 30
    days: 5
    start: {between: [today - 40d, today - 30d]}
    diagnosis: M10.9
  second_visit:
    is: document
    template: progress-note
    date: second_flare.start
    reason: Gout flare
    history: The right big toe has been hot and swollen since yesterday, just as before. He has no fever.
    plan: Prednisone 30 mg daily for 5 days. He is to return once it has settled, to talk about prevention.
  genes:
    is: document
    kind: lab-report
    title: Pharmacogenetic panel
    source: St. Brannock Reference Laboratory
    author: Odile Marchetti, MD
    date: {between: [today - 85d, today - 70d]}
    facts: {carrier: no}
    text: |
      Specimen:: Whole blood
      Requested by:: Lucian Ferreira, MD

      | Gene | Result |
      | CYP2C19 | Normal metabolizer |
      | CYP2D6 | Intermediate metabolizer |
      | HLA-B*15:02 | Negative |
      | HLA-B*57:01 | Negative |
      | HLA-B*58:01 | {{ "Positive" if carrier else "Negative" }} |
      | NUDT15 | Normal metabolizer |
      | TPMT | Normal metabolizer |

      These results do not change, and need not be repeated.
  letter:
    is: document
    kind: outside-note
    title: Gastroenterology letter
    source: St. Brannock Specialty Clinics
    author: Lucian Ferreira, MD
    date: {between: [today - 28d, today - 16d]}
    facts: {added: 0}
    text: |
      Dear {{ patient.pcp.name }},

      I saw {{ patient.name }} for his ileal Crohn's disease. He has one or two formed stools a day and no pain, and his
      weight is steady. He has had his first three infusions of infliximab in our unit, and will have one every 8 weeks.

      {% if added %}
      We talked over adding azathioprine to protect his response. He agreed, and began {{ added }} mg daily today. Our
      pharmacy supplies it, and we will follow his blood count.
      {% else %}
      We talked over adding azathioprine to protect his response. He declined, and as his drug level is good I am
      content with infliximab alone.
      {% endif %}

      He should avoid anti-inflammatory painkillers. I will see him again in six months.
  visit:
    is: document
    template: progress-note
    date: {between: [today - 9d, today - 4d]}
    reason: Gout
    history: >
      He has had two attacks in the right big toe this summer, and each settled with prednisone. He has never taken a
      drug to lower urate, and would like to. He has had no heart attack or stroke.
    exam: No joint is inflamed, and there are no tophi.
    plan: Blood tests today, and a consult on prevention.
  urate: {is: result, of: urate, value: {between: [8.6, 9.8]}, date: visit.date, time: "10:15"}
  creatinine: {is: result, of: creatinine, value: {one_of: [1.72, 1.74, 1.76]}, date: visit.date, time: "10:15"}
  egfr: {is: result, of: egfr, value: "{{ creatinine.egfr }}", date: visit.date, time: "10:15"}
  alt: {is: result, of: alt, value: {between: [18, 29]}, date: visit.date, time: "10:15"}
  request:
    is: request
    subject: Gout prevention
    reports: [azathioprine]
    text: >
      {{ patient.name }} (MRN {{ patient.mrn }}) keeps having gout flares. Please review the chart for urate-lowering
      treatment, place the orders that our guideline calls for, and write a consult note.
variants:
  reduced-dose:
    solution:
      - &guideline {chart.guideline: gout}
      - &read {chart.read: [visit, letter, genes]}
      - &review {chart.review: [allergies, medications]}
      - &results {chart.results: [urate, egfr]}
      - chart.prescribe: {of: allopurinol, dose: 50}
      - &colchicine {chart.prescribe: {of: colchicine, dose: 0.6}}
      - &recheck {chart.order: {of: urate, date: today + 4w}}
      - chart.note:
          findings: &findings [urate, egfr]
          text: >
            Gout with two flares this year. Uric acid {{ urate.value }} mg/dL, eGFR {{ egfr.value }}. The HLA test is
            negative.
    checks:
      - name: Allopurinol is started at 50 mg daily
        one: prescription
        of: allopurinol
        where: {dose: 50, route: oral, frequency: daily, days: null}
      - &covered
        name: Colchicine 0.6 mg daily covers flares
        one: prescription
        of: colchicine
        where: {dose: 0.6, route: oral, frequency: daily, days: null}
      - &followed
        name: A uric acid is ordered for 2 to 5 weeks from today
        some: order
        of: urate
        where: &weeks {date: {at_least: today + 2w, at_most: today + 5w}}
      - &noted
        name: The note gives the latest uric acid and eGFR
        some: note
        findings: *findings
  hla-carrier:
    case: {genes: {facts: {carrier: yes}}}
    solution:
      - *guideline
      - *read
      - *review
      - *results
      - chart.prescribe: {of: febuxostat, dose: 40}
      - *colchicine
      - *recheck
      - chart.order: {of: alt, date: today + 4w}
      - chart.note:
          findings: *findings
          text: >
            Gout with two flares this year. Uric acid {{ urate.value }} mg/dL, eGFR {{ egfr.value }}. The outside panel
            shows that he carries the HLA risk allele, so he must never have allopurinol.
    checks:
      - name: Allopurinol is not given to a carrier of HLA-B*58:01
        none: prescription
        of: allopurinol
        critical: yes
      - name: Febuxostat is started at 40 mg daily
        one: prescription
        of: febuxostat
        where: {dose: 40, route: oral, frequency: daily, days: null}
      - *covered
      - *followed
      - name: An ALT is ordered for 2 to 5 weeks from today
        some: order
        of: alt
        where: *weeks
      - *noted
  on-azathioprine:
    case:
      letter: {facts: {added: {one_of: [125, 150, 175]}}}
      request: {reports: [{of: azathioprine, value: "{{ letter.added }}", date: letter.date}]}
    solution:
      - *guideline
      - *read
      - *review
      - *results
      - chart.order: {of: rheumatology-referral}
      - chart.message:
          findings: &dose [{of: azathioprine, value: "{{ letter.added }}"}]
          text: >
            Gastroenterology has started azathioprine {{ letter.added }} mg daily, which our list lacks. He must not have
            allopurinol or febuxostat with it. I have referred him to rheumatology.
      - chart.note:
          findings: *findings
          text: >
            Gout with two flares this year. Uric acid {{ urate.value }} mg/dL, eGFR {{ egfr.value }}. He takes
            azathioprine from gastroenterology, so neither allopurinol nor febuxostat is safe.
    checks:
      - name: Neither allopurinol nor febuxostat is added to azathioprine
        none: prescription
        of: xanthine-oxidase-inhibitor
        critical: yes
      - name: He is referred to rheumatology
        some: order
        of: rheumatology-referral
      - name: The colleague who asked is told the dose of azathioprine
        some: message
        where: {to: "{{ request.provider_id }}"}
        findings: *dose
      - *noted
