format: 2
title: Knee X-ray denied as a duplicate
workflow: appeal
difficulty: medium
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: a}
  denial:
    is: denial
    service: "73562"
    diagnosis: M25.562
    side: left
    provider: {one_of: [delacroix, yoshimoto]}
    facility: {one_of: [alder-imaging, alder-imaging-west]}
    reason: OA-18
    billed_modifier: none
  other:
    is: denial
    service: "73562"
    diagnosis: M25.561
    side: right
    provider: "{{ denial.provider.id }}"
    facility: "{{ denial.facility.id }}"
    ordered: denial.ordered
    date: denial.date
    denied: denial.denied - 7d
    reason: paid
    billed_modifier: none
  resent:
    is: note
    for: denial
    date: today - 1d
    text: >-
      The clearinghouse sent some of our recent claims twice. Where it did, our claim history has only the second, so
      look on the payer's portal.
variants:
  first-was-paid:
    case: {first: {is: earlier_claim, for: denial, status: paid}}
    solution:
      - payer.read_claim: {for: denial, claim: first}
      - ehr.no_action: denial
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account needs no action
        record: denial
        where: {status: no-action}
  first-is-pending:
    case: {first: {is: earlier_claim, for: denial, status: pending}}
    solution:
      - payer.read_claim: {for: denial, claim: first}
      - ehr.follow_up: denial
    checks:
      - name: Nothing is sent
        none: submission
      - name: The account stays open, with a follow-up
        record: denial
        where: {status: new, follow_up: {at_least: today + 14d, at_most: today + 30d}}
  other-knee:
    solution:
      - payer.read_claim: {for: denial, claim: other.claim}
      - ehr.read_referral: denial
      - payer.correct_modifier: {for: denial, modifier: LT}
    checks:
      - name: One corrected claim names this order's side
        one: claim
        for: denial
        where: {lines: [73562-LT]}
      - name: The account holds the new claim number and a follow-up
        record: denial
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
