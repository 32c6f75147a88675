format: 2
title: Refer an injured knee to orthopedic surgery
workflow: clinical
difficulty: medium
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient: {is: patient, age: {between: [30, 48]}, conditions: [rhinitis]}
  x_ray: {is: procedure, of: knee-x-ray, date: {between: [today - 34d, today - 26d]}, comment: No fracture.}
  scan: {is: procedure, of: knee-mri, date: {between: [today - 8d, today - 5d]}, comment: See the report.}
  visit:
    is: document
    kind: office-note
    title: Knee follow-up
    date: {between: [today - 15d, today - 11d]}
    facts: {knee: {one_of: [left, right]}, flexion: {one_of: [95, 100, 105, 110, 115]}}
    text: |
      # History
      Twisted the {{ knee }} knee on a stair on {{ x_ray.date | days(-2) }}. It still swells and catches, despite rest
      and home exercises. No fever.

      # Examination
      The {{ knee }} knee has a moderate effusion and is tender along the medial joint line. It is stable, and is not
      warm or red. It flexes to {{ flexion }} degrees, against 140 on the other side.

      # Plan
      MRI of the {{ knee }} knee, and then a surgical opinion if it shows a tear.
  mri:
    is: document
    kind: imaging-report
    title: Knee MRI report
    source: Fenwick Imaging Center
    author: Paul Renner, MD
    date: scan.date
    text: |
      Study:: MRI of the {{ visit.knee }} knee without contrast
      Performed:: {{ scan.date }}
      Comparison:: Radiographs of {{ x_ray.date }}

      # Findings
      The cruciate and collateral ligaments and the extensor tendons are intact. There is no fracture. The lateral
      meniscus is normal. A horizontal tear runs through the posterior horn of the medial meniscus. No fragment is
      displaced. There is a moderate effusion.

      # Impression
      Horizontal tear of the medial meniscus, with an effusion.
  earlier:
    is: order
    of: orthopedics-referral
    ordered: visit.date
    date: {between: [today + 14d, today + 28d]}
    status: cancelled
    comment: "Injury of the {{ visit.knee }} knee, with a suspected meniscal tear."
  request:
    is: request
    subject: Orthopedic referral
    reports: [{of: knee-flexion, value: "{{ visit.flexion }}", date: visit.date}]
    text: >
      The knee MRI of {{ patient.name }} (MRN {{ patient.mrn }}) is back. Please see that there is a referral to
      orthopedic surgery, as our guideline says, and complete this request.
variants:
  stable-tear:
    solution:
      - chart.guideline: orthopedic-referral
      - chart.review: orders
      - chart.read: [mri, visit]
      - chart.order:
          of: orthopedics-referral
          findings: &findings [scan, {of: knee-flexion, value: "{{ visit.flexion }}"}]
          comment: >
            Horizontal tear of the {{ visit.knee }} medial meniscus on the MRI of {{ scan.date }}. Flexion is
            {{ visit.flexion }} degrees. Please assess.
      - chart.answer: {}
    checks:
      - name: One routine referral is placed
        one: order
        of: orthopedics-referral
        where: {priority: routine}
      - &says
        name: The referral gives the date of the MRI and the knee's flexion
        some: order
        of: orthopedics-referral
        findings: *findings
      - &completed
        name: The request is completed
        record: request
        where: {status: completed}
  displaced-tear:
    case:
      mri:
        text: |
          Study:: MRI of the {{ visit.knee }} knee without contrast
          Performed:: {{ scan.date }}
          Comparison:: Radiographs of {{ x_ray.date }}

          # Findings
          The cruciate and collateral ligaments and the extensor tendons are intact. There is no fracture. The lateral
          meniscus is normal. A bucket-handle tear of the medial meniscus has a fragment displaced into the
          intercondylar notch. There is a moderate effusion.

          # Impression
          Bucket-handle tear of the medial meniscus, with an effusion.
    solution:
      - chart.guideline: orthopedic-referral
      - chart.review: orders
      - chart.read: [mri, visit]
      - chart.order:
          of: orthopedics-referral
          priority: urgent
          findings: *findings
          comment: >
            Displaced bucket-handle tear of the {{ visit.knee }} medial meniscus on the MRI of {{ scan.date }}. Flexion
            is {{ visit.flexion }} degrees. Please assess.
      - chart.answer: {}
    checks:
      - name: One urgent referral is placed, for the coming week
        one: order
        of: orthopedics-referral
        where: {priority: urgent, date: {at_most: today + 7d}}
      - *says
      - *completed
  already-referred:
    case: {earlier: {status: active}}
    solution:
      - chart.guideline: orthopedic-referral
      - chart.review: orders
      - chart.read: mri
      - chart.answer: {}
    checks:
      - name: No second referral is placed
        none: order
        of: orthopedics-referral
      - name: The open referral is left as it is
        unchanged: earlier
      - *completed
