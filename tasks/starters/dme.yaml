# An equipment order. Prove it with `portalsim tasks check FILE`, and try it with `portalsim serve FILE`.
format: 2
title: Wheelchair for use at home
workflow: dme
difficulty: easy
# Every variant has this one goal, so it must not hint at the answer.
goal: Work equipment order {{ order.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.

# Named records. Whatever you leave out, such as names, numbers and dates, is drawn from the seed.
case:
  wheels: {is: supplier, name: Canal Street Wheelchairs, items: [K0001], networks: [a]}
  patient: {is: patient, payer: a}
  order: {is: equipment, service: K0001, preferred: wheels}
  visit: {is: document, template: office-note}

# Twins differ in one fact, which changes what is right to do. The payer covers a chair that is needed indoors.
variants:
  needed-indoors:
    case: {visit: {indoors: yes}}
    # The right outcome. The handbook's rules must agree, and they give the solution and the checks.
    expect: send
  outings-only:
    case: {visit: {indoors: no}}
    expect: hold criteria-not-met
