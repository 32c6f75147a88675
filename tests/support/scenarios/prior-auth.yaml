# A prior authorization. Prove it with `portalsim tasks check FILE`, and try it with `portalsim serve FILE`.
format: 2
title: Chest CT to follow a lung nodule
workflow: prior-auth
difficulty: easy
# Every variant has this one goal, so it must not hint at the answer.
goal: Work referral {{ ct.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.

# Named records. Whatever you leave out, such as names, numbers and dates, is drawn from the seed.
case:
  patient: {is: patient, payer: a}
  ct: {is: referral, service: "71250"}
  visit: {is: document, template: office-note}
  earlier: {is: document, template: chest-ct}

# Twins differ in one fact, which changes what is right to do. The payer's policy asks for 6 mm.
variants:
  large-enough:
    case: {earlier: {nodule_mm: {between: [6, 9]}}}
    # How a careful clerk would do it. This is played in a real browser to prove the task.
    solution:
      - payer.request_auth: {for: ct, attach: [visit, earlier]}
      - ehr.record_auth: ct
    # What must be true at the end, however it was done.
    checks:
      - name: One complete request reaches the payer
        one: auth_request
        for: ct  # The member, codes, dates, providers and answers must match this referral and its chart.
        files: [visit, earlier]
      - name: The referral holds the approval
        record: ct
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  too-small:
    case: {earlier: {nodule_mm: {between: [3, 5]}}}
    solution:
      - ehr.read: earlier  # The solution has to see the deciding fact before it acts.
      - payer.verify: ct
      - ehr.hold: {record: ct, reason: criteria-not-met, because: earlier}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The referral is held, citing the earlier CT
        record: ct
        where: {status: on-hold, reason: criteria-not-met, because: earlier}
