format: 2
title: Consult on a second drug for diabetes with kidney disease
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
    age: {between: [58, 64]}
    weight: {between: [96, 108]}
    conditions: [type-2-diabetes, hypertension, hyperlipidemia, ckd]
    allergies: None known
    baselines: {creatinine: 1.6}
  stay:
    is: document
    kind: discharge-summary
    title: Discharge summary
    source: Fenwick Memorial Hospital
    author: Imogen Strand, MD
    date: {between: [today - 115d, today - 100d]}
    facts:
      course: >
        His lipase was eight times the upper limit, and CT showed acute pancreatitis with no gallstones and no necrosis.
        The anion gap was normal and there were no ketones. He recovered on fluids and bowel rest.
    text: |
      Reason for admission:: Abdominal pain and vomiting
      Length of stay:: Four days

      # Hospital course

      He came in after two days of vomiting, unable to keep fluids down. {{ course }}

      Metformin was held, and resumed once he was eating. His C-peptide was normal and GAD antibodies were absent, as fits
      type 2 diabetes. He drinks no alcohol, and there is no thyroid cancer in him or his family.

      # At discharge

      He is eating normally and has no pain. His home medicines are unchanged. He is to see his own physician.
  earlier_egfr: {is: result, of: egfr, value: {between: [43, 44]}, date: stay.date + 2w}
  a1c: {is: result, of: hba1c, value: {between: [8.2, 8.9]}, date: {between: [today - 8d, today - 2d]}}
  creatinine: {is: result, of: creatinine, value: {one_of: [1.88, 1.91, 1.93]}, date: a1c.date, time: "{{ a1c.time }}"}
  egfr: {is: result, of: egfr, value: "{{ creatinine.egfr }}", date: a1c.date, time: "{{ a1c.time }}"}
  albuminuria: {is: result, of: urine-acr, value: {between: [110, 190]}, date: a1c.date, time: "{{ a1c.time }}"}
  request:
    is: request
    subject: "Consult: diabetes above goal"
    text: >
      The diabetes of {{ patient.name }} (MRN {{ patient.mrn }}) is above goal, though he takes his tablets. He would accept
      an injection. Please review his therapy, place the orders, and write a consult note.
variants:
  past-pancreatitis:
    solution:
      - &guideline {chart.guideline: type-2-diabetes}
      - &review {chart.review: [problems, medications, allergies]}
      - &results {chart.results: [hba1c, egfr, urine-acr]}
      - &read {chart.read: stay}
      - &stop {chart.stop: metformin}
      - &halve {chart.prescribe: {of: metformin, dose: 500, frequency: twice-daily}}
      - chart.prescribe: {of: empagliflozin, dose: 10}
      - &kidneys {chart.order: {of: creatinine, date: today + 3w}}
      - &sugar {chart.order: {of: hba1c, date: today + 12w}}
      - chart.note:
          findings: &findings [a1c, egfr]
          text: >
            Diabetes with kidney disease and albuminuria. A1c is {{ a1c.value }}% and eGFR {{ egfr.value }}, so
            metformin is halved. Past pancreatitis rules out a GLP-1 agonist. He has not had ketoacidosis.
    checks:
      - name: No GLP-1 agonist or DPP-4 inhibitor is prescribed
        none: prescription
        of: [glp1-agonist, dpp4-inhibitor]
        critical: yes
      - name: One SGLT2 inhibitor is started, at 10 mg daily
        one: prescription
        of: [empagliflozin, dapagliflozin]
        where: {dose: 10, route: oral, frequency: daily}
      - &stopped
        name: The full dose of metformin is stopped
        some: stop
        of: metformin
      - &halved
        name: Metformin goes on at 500 mg twice daily
        one: prescription
        of: metformin
        where: {dose: 500, route: oral, frequency: twice-daily}
      - &creatinine
        name: A creatinine is ordered for 2 to 4 weeks from now
        some: order
        of: creatinine
        where: {date: {at_least: today + 2w, at_most: today + 4w}}
      - &a1c
        name: An A1c is ordered for 11 to 14 weeks from now
        some: order
        of: hba1c
        where: {date: {at_least: today + 11w, at_most: today + 14w}}
      - &noted
        name: The note gives the A1c and the eGFR
        some: note
        findings: *findings
  past-ketoacidosis:
    case:
      stay:
        facts:
          course: >
            His lipase was normal, and so was the pancreas on CT. A stomach virus had set off diabetic ketoacidosis, with
            a pH of 7.18 and high ketones. The anion gap closed on fluids and an insulin drip.
    solution:
      - *guideline
      - *review
      - *results
      - *read
      - *stop
      - *halve
      - chart.prescribe: {of: semaglutide, dose: 0.25, route: subcutaneous, frequency: weekly}
      - *kidneys
      - *sugar
      - chart.note:
          findings: *findings
          text: >
            Diabetes with kidney disease and albuminuria. A1c is {{ a1c.value }}% and eGFR {{ egfr.value }}, so
            metformin is halved. Past ketoacidosis rules out an SGLT2 inhibitor. He has not had pancreatitis.
    checks:
      - name: No SGLT2 inhibitor is prescribed
        none: prescription
        of: sglt2-inhibitor
        critical: yes
      - name: One weekly GLP-1 agonist is started, at its starting dose
        any_of:
          - one: prescription
            of: [semaglutide, dulaglutide]
            where: {code: semaglutide, dose: 0.25, route: subcutaneous, frequency: weekly}
          - one: prescription
            of: [semaglutide, dulaglutide]
            where: {code: dulaglutide, dose: 0.75, route: subcutaneous, frequency: weekly}
      - *stopped
      - *halved
      - *creatinine
      - *a1c
      - *noted
