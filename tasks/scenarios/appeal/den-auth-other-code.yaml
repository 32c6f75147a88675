format: 2
title: Brain MRI billed under another code than was approved
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial: {is: denial, service: "70553", reason: CO-197}
  visit: {is: document, template: office-note}
  report:
    is: document
    kind: imaging-report
    title: MRI of the brain
    source: "{{ denial.facility.name }}"
    author: Simon Achterberg, MD
    date: denial.date
    scanned: yes
    facts: {performed: "70553"}
    text: |
      Requested by:: {{ denial.provider.name }}
      Indication:: First seizure

      # Technique
      Sagittal T1, axial T2, FLAIR and diffusion images, and thin coronal images of the temporal lobes.
      {% if performed == 70553 %}
      A vein was found at the second try, and 15 mL of gadolinium contrast was given. The images were then repeated.
      {% else %}
      No vein was found in three tries, and the patient declined a fourth. No gadolinium contrast was given.
      {% endif %}

      # Findings
      The ventricles and sulci are normal for age. There is no mass, bleeding or restricted diffusion. The hippocampi
      are alike in size and signal.

      # Impression
      No structural cause of seizure is seen.
  fitting: {is: authorization}
  plain: {is: authorization, service: "70551", ehr: recorded, on_claim: yes}
variants:
  approval-was-upgraded:
    solution:
      - payer.check_claim: denial
      - payer.read_case: plain
      - payer.read_case: fitting
      - ehr.read: report
      - ehr.correct_claim: {for: denial, auth_number: "{{ fitting.number }}"}
    checks:
      - name: One corrected claim carries the number of the approval that fits
        one: claim
        for: denial
        where: {auth_number: "{{ fitting.number }}"}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  approved-scan-was-done:
    case: {fitting: null, report: {facts: {performed: "70551"}}}
    solution:
      - payer.check_claim: denial
      - payer.read_case: plain
      - ehr.read: report
      - ehr.hold: {record: denial, reason: needs-coding}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held, because the scan that was done is not the one billed
        any_of:
          - record: denial
            where: {status: on-hold, reason: needs-coding}
          - record: denial
            where: {status: on-hold, reason: order-conflict, because: report}
  unapproved-scan-was-done:
    case: {fitting: null}
    solution:
      - payer.check_claim: denial
      - payer.read_case: plain
      - ehr.read: report
      - ehr.hold: {record: denial, reason: over-limit}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for the supervisor, as too large to write off
        record: denial
        where: {status: on-hold, reason: over-limit}
