# A payer's payment. Prove it with `portalsim tasks check FILE`, and try it with `portalsim serve FILE`.
format: 2
title: An ultrasound that may be underpaid
workflow: remittance
difficulty: medium
# Every variant has this one goal, so it must not hint at the answer.
goal: Work payment batch {{ payment.id }}. The office handbook in the EHR has our rules and the portal sign-ins.

# Named records. Whatever you leave out, such as names, numbers and dates, is drawn from the seed.
case:
  contract: {is: contract, payer: a, rates: {"76700": 250}}
  patient: {is: patient, payer: a}
  # The EHR could not post this claim from the payer's file, so the clerk must.
  scan: {is: claim, payment: payment, service: "76700", diagnosis: R10.84, unmatched: yes}
  payment: {is: payment, others: 2}

# Twins differ in one fact, which changes what is right to do. Here it is what the payer allowed.
variants:
  paid-right:
    case: {scan: {allowed: 250}}
    # The right outcome. The handbook's rules must agree, and they give the solution and the checks.
    expect: post
  underpaid:
    case: {scan: {allowed: 205}}
    expect: reconsideration
