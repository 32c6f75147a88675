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
    # The right outcome. The handbook's rules must agree, and they give the solution and the checks.
    expect: request
  too-small:
    case: {earlier: {nodule_mm: {between: [3, 5]}}}
    expect: hold criteria-not-met
