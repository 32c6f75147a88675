format: 2
title: Office visit bundled with a knee injection
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  denial:
    is: denial
    service: "99214"
    diagnosis: M17.11
    provider: {one_of: [delacroix, yoshimoto]}
    reason: CO-97
    also: [{code: "20610", modifier: RT}]
  visit:
    is: document
    kind: office-note
    title: Orthopedics office note
    date: denial.date
    facts: {worked_up: yes}
    text: |
      # History
      {{ patient.name }} has osteoarthritis of the right knee.
      {% if worked_up %}
      The pain has grown much worse in a month, now wakes the patient, and the knee has twice given way. Naproxen upsets the stomach.

      # Examination
      Moderate effusion and medial tenderness. Motion is 5 to 110 degrees. The ligaments are stable, the hip moves freely, and the calf is soft.

      # Assessment and plan
      Worsening osteoarthritis. Earlier X-rays and kidney tests were reviewed. Stop naproxen and start celecoxib. We went over therapy, bracing and replacement, and chose an injection today.
      {% else %}
      Comes for the injection that was planned at the last visit. Nothing has changed, and there is no fever or redness.
      {% endif %}

      # Procedure
      With consent, and after cleaning the skin, the right knee was injected from the outer side with a steroid and lidocaine. It was well tolerated.
  review:
    is: document
    template: coding-review
    finding: The note has its own history, examination and change of prescription, beyond the usual care around an injection.
    codes: 99214-25 office visit; 20610-RT joint injection
variants:
  separate-visit:
    solution:
      - payer.check_claim: denial
      - ehr.read: review
      - ehr.correct_claim: {for: denial, modifier: "25"}
    checks:
      - name: One corrected claim has modifier 25 on the visit, and keeps the injection
        one: claim
        for: denial
        where: {lines: [99214-25, 20610-RT]}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  injection-only:
    case:
      visit: {facts: {worked_up: no}}
      review:
        finding: The injection was planned beforehand. The note has only the usual care around it.
        codes: 20610-RT joint injection
    solution:
      - payer.check_claim: denial
      - ehr.read: review
      - ehr.write_off: {for: denial, reason: bundled}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The visit is written off as bundled
        record: denial
        where: {status: written-off, written_off: "{{ denial.balance }}", write_off_reason: bundled}
  not-reviewed:
    case:
      review:  # Of the visit at which this one was booked.
        served: "{{ denial.ordered }}"
        finding: The note has a history, an examination and advice for one stable problem. No procedure was done.
        codes: 99213 office visit
    solution:
      - payer.check_claim: denial
      - ehr.read: [visit, review]
      - ehr.hold: {record: denial, reason: needs-coding}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account is held for a coder
        record: denial
        where: {status: on-hold, reason: needs-coding}
