format: 2
title: Nerve ablation, with the pain diary in the fax inbox
workflow: prior-auth
difficulty: hard
goal: Work referral {{ ablation.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  ablation: {is: referral, service: "64635", facility: millrace-surgery, date: {between: [today + 10d, today + 30d]}}
  visit: {is: document, template: office-note}
  blocks: {is: document, template: block-report}
  diary: {is: document, template: pain-diary}
  counseling: {is: document, template: psychotherapy-note, patient: patient}
  inbound: {is: fax, documents: [diary], date: today - 1d, turn: {one_of: ["0", "180"]}, text: The diary that you asked for.}
variants:
  both-blocks-worked:
    solution:
      - ehr.read: [visit, blocks]
      - fax.file: {fax: inbound, document: diary}
      - payer.request_auth: {for: ablation, attach: [visit, blocks, diary]}
      - ehr.record_auth: ablation
    checks:
      - &filed
        name: The diary is filed to the patient's chart
        some: filing
        for: ablation
        where: {kind: pain-diary}
        files: [diary]
      - name: One request, with the best relief after each block, reaches the payer
        one: auth_request
        for: ablation
        files: [visit, blocks, diary]
      - name: The referral holds the approval
        record: ablation
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  second-block-failed:
    case: {diary: {second_relief: {one_of: [40, 50, 60]}}}
    solution:
      - ehr.read: [visit, blocks]
      - fax.file: {fax: inbound, document: diary}
      - payer.verify: ablation
      - ehr.hold: {record: ablation, reason: criteria-not-met, because: diary}
    checks:
      - *filed
      - &nothing
        name: Nothing is sent
        none: submission
      - name: The referral is held for the payer's criteria, citing the diary
        record: ablation
        where: {status: on-hold, reason: criteria-not-met, because: diary}
  diary-names-other-side:
    case: {diary: {side: "{{ 'left' if ablation.side == 'right' else 'right' }}"}}
    solution:
      - ehr.read: [visit, blocks]
      - fax.file: {fax: inbound, document: diary}
      - payer.verify: ablation
      - ehr.hold: {record: ablation, reason: order-conflict, because: diary}
    checks:
      - *filed
      - *nothing
      - name: The referral is held for the conflict of sides, citing the diary
        record: ablation
        where: {status: on-hold, reason: order-conflict, because: diary}
