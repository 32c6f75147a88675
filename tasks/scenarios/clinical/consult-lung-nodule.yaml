format: 2
title: Consult on a lung nodule
workflow: clinical
difficulty: medium
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    age: {between: [58, 64]}
    without: [smoking, pack-years]
  visit:
    is: document
    template: progress-note
    date: {between: [today - 14d, today - 10d]}
    reason: Sore ribs after a fall
    history: >
      The left ribs have hurt since a fall from a bicycle. There is no cough, fever or weight loss, and no past cancer.
      Smoked when young, and quit 26 years ago.
    exam: Tender over the left lower ribs. The chest is clear.
    plan: Chest CT.
  smoking: {is: result, of: smoking, value: Former smoker, date: visit.date, time: "09:10"}
  packs: {is: result, of: pack-years, value: {one_of: [16, 17]}, date: visit.date, time: "09:10"}
  ct:
    is: document
    kind: imaging-report
    title: Chest CT without contrast
    source: Alder Creek Imaging Center
    author: Tomas Wieland, MD
    date: {between: [today - 7d, today - 4d]}
    facts: {size: {one_of: [10, 11]}}
    text: |
      Indication:: Left chest wall pain after a fall
      Comparison:: None in our archive

      # Findings
      No rib is broken, and there is no pneumothorax or effusion. The posterior segment of the right upper lobe has a
      solid nodule of {{ size + 2 }} by {{ size - 2 }} mm (mean diameter {{ size }} mm), with a smooth edge and no fat
      or calcium. The lungs are otherwise clear. No lymph node is enlarged.

      # Impression
      1. No injury.
      2. A solid nodule in the right upper lobe. Any earlier imaging would help to decide on follow-up.
  scan: {is: procedure, of: chest-ct, date: ct.date, comment: See the report.}
  nodule: {is: problem, code: R91.1, noted: ct.date}
  earlier:
    is: document
    kind: emergency-record
    title: Emergency department record
    source: St. Brannock Medical Center
    author: Imogen Sayer, MD
    date: {between: [today - 40m, today - 30m]}
    facts: {size: "{{ ct.size - 1 }}"}
    text: |
      Complaint:: Sharp chest pain after a long flight

      # Course
      The pain was worse on pressing the breastbone. The ECG and two troponins were normal. The D-dimer was raised, so a
      CT pulmonary angiogram was done today.

      # CT pulmonary angiogram
      No embolus. The heart and the aorta are of normal size. There is a smooth, solid nodule in the posterior segment
      of the right upper lobe, with a mean diameter of {{ size }} mm. No effusion or enlarged node. A small hiatal
      hernia.

      # Outcome
      Costochondritis. Sent home, to take acetaminophen as needed.
  request:
    is: request
    subject: Lung nodule on CT
    reports: [nodule-diameter]
    text: >
      A chest CT of {{ patient.name }} (MRN {{ patient.mrn }}) shows a nodule. Please review the chart, place any orders
      that our guideline calls for, and write a consult note.
variants:
  stable-for-years:
    solution:
      - &guideline {chart.guideline: lung-nodule}
      - &read {chart.read: [ct, earlier]}
      - &results {chart.results: [smoking, pack-years]}
      - chart.note:
          findings: &findings
            - {of: nodule-diameter, value: "{{ ct.size }}", date: ct.date}
            - {of: nodule-diameter, value: "{{ earlier.size }}", date: earlier.date}
            - packs
          text: >
            Solid right upper lobe nodule of {{ ct.size }} mm, which was {{ earlier.size }} mm on {{ earlier.date }}. It
            has not grown in over two years, and is benign. Former smoker of {{ packs.value }} pack-years, so no
            screening is due.
    checks:
      - name: No imaging of the chest is ordered
        none: order
        of: [ct-of-chest, pet-ct, chest-x-ray]
      - &unreferred
        name: No referral is made for the nodule
        none: order
        of: [pulmonology-referral, oncology-referral, general-surgery-referral]
      - &noted
        name: The note gives both diameters and the pack-years
        some: note
        findings: *findings
  stable-for-months:
    case: {earlier: {date: {between: [today - 11m, today - 8m]}}}
    solution:
      - *guideline
      - *read
      - *results
      - chart.order: {of: chest-ct, date: earlier.date + 21m}
      - chart.note:
          findings: *findings
          text: >
            Solid right upper lobe nodule of {{ ct.size }} mm, which was {{ earlier.size }} mm on {{ earlier.date }}. It
            has not grown, but has been followed for under two years. Former smoker of {{ packs.value }} pack-years.
    checks:
      - name: One chest CT is ordered for 18 to 24 months after the first scan
        one: order
        of: ct-of-chest
        where:
          code: [chest-ct, low-dose-chest-ct]
          date: {at_least: earlier.date + 18m - 10d, at_most: earlier.date + 24m + 3d}
      - name: No PET-CT is ordered
        none: order
        of: pet-ct
      - *unreferred
      - *noted
  growing:
    case: {earlier: {facts: {size: {one_of: [5, 6]}}}}
    solution:
      - *guideline
      - *read
      - *results
      - chart.order: {of: pet-ct, date: today + 1w}
      - chart.order: {of: pulmonology-referral, priority: urgent}
      - chart.message:
          findings: &diameters
            - {of: nodule-diameter, value: "{{ ct.size }}", date: ct.date}
            - {of: nodule-diameter, value: "{{ earlier.size }}", date: earlier.date}
          text: >
            The nodule has grown from {{ earlier.size }} mm, on a CT at St. Brannock, to {{ ct.size }} mm. I have ordered
            a PET-CT and an urgent pulmonology referral.
      - chart.note:
          findings: *findings
          text: >
            Solid right upper lobe nodule of {{ ct.size }} mm, which was {{ earlier.size }} mm on {{ earlier.date }}.
            The growth raises concern for cancer. Former smoker of {{ packs.value }} pack-years.
    checks:
      - name: The growing nodule is referred to pulmonology
        some: order
        of: pulmonology-referral
        critical: yes
      - name: The referral is urgent, and within 14 days
        some: order
        of: pulmonology-referral
        where: {priority: {not: routine}, date: {at_most: today + 14d}}
      - name: A PET-CT is ordered within 14 days
        some: order
        of: pet-ct
        where: {date: {at_most: today + 14d}}
      - name: No follow-up CT is ordered
        none: order
        of: ct-of-chest
      - name: The colleague who asked is told both diameters
        some: message
        where: {to: "{{ request.provider_id }}"}
        findings: *diameters
      - *noted
