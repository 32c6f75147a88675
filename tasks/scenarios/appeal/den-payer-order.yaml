format: 2
title: Visit denied because another plan may pay first
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b, age: {between: [67, 70]}}
  denial:
    is: denial
    service: "99214"
    reason: CO-22
    date: {between: [today - 62d, today - 48d]}
    denied: {between: [today - 22d, today - 8d]}
  visit: {is: document, template: office-note}
  employer_plan: {is: coverage, payer: a}
  old_form:
    is: document
    template: coverage-questionnaire
    scanned: yes
    date: {between: [today - 245d, today - 200d]}
    employer: {one_of: [Harlow Tool and Die, Alderton Freight Lines, Millrace Paper Company]}
  form:
    is: document
    template: coverage-questionnaire
    scanned: yes
    employer: "{{ old_form.employer }}"
    employees: "{{ old_form.employees + 5 }}"
    retired: yes
variants:
  retired-after-the-visit:
    case: {form: {last_worked: {between: [denial.date + 14d, denial.date + 35d]}}}
    solution:
      - payer.check_claim: denial
      - ehr.read: [old_form, form]
      - ehr.rebill: {for: denial, coverage: employer_plan}
    checks:
      - name: One new claim goes to the employer's plan
        one: claim
        for: denial
        where: {corrects: no, payer_id: a, member_id: "{{ employer_plan.member_id }}"}
      - name: The account is marked rebilled, with a follow-up
        record: denial
        where:
          status: rebilled
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  retired-before-the-visit:
    case: {form: {last_worked: {between: [denial.date - 60d, denial.date - 35d]}}}
    solution:
      - payer.check_claim: denial
      - ehr.read: [old_form, form]
      - payer.dispute: {for: denial, level: reconsideration, attach: [form], text: The patient had retired before this visit.}
    checks:
      - name: One reconsideration reaches the payer with the latest questionnaire
        one: appeal
        for: denial
        where: {level: reconsideration}
        files: [form]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
