format: 2
title: Therapy request whose reviewer wants the operative report
workflow: prior-auth
difficulty: hard
goal: Work referral {{ therapy.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  therapy: {is: referral, service: "97110", date: {between: [today + 2d, today + 9d]}}
  visit: {is: document, template: office-note}
  old_operation: {is: document, template: gallbladder-removal-report}
  operation: {is: document, template: knee-replacement-report}
  letters: {is: unrelated}
  old_copy: {is: document, template: gallbladder-removal-report, date: old_operation.date}
  records: {is: fax, documents: [old_copy], text: From Health Information Management.}
  reviewer: {is: reviewer_request, kind: operative-report, within_days: 90}
variants:
  report-in-chart:
    solution:
      - payer.request_auth: {for: therapy, attach: [visit]}
      - payer.answer_pend: {for: therapy, attach: [operation]}
      - ehr.record_auth: therapy
    checks:
      - &requested
        name: One request has the office note, and the operative report that the reviewer asks for
        one: auth_request
        for: therapy
        files: [visit, operation]
      - &recorded
        name: The referral holds the approval
        record: therapy
        where: {status: authorized, auth_number: "{{ final.auth_request.number }}"}
  report-on-fax:
    case: {old_copy: null, records: {documents: [operation]}, letters: {more: 1}}
    solution:
      - payer.request_auth: {for: therapy, attach: [visit]}
      - fax.file: {fax: records, document: operation}
      - payer.answer_pend: {for: therapy, attach: [operation]}
      - ehr.record_auth: therapy
    checks:
      - name: The operative report is filed to the patient's chart
        some: filing
        for: therapy
        where: {kind: operative-report}
        files: [operation]
      - *requested
      - *recorded
  approved-in-part:
    case: {therapy: {units: {one_of: [48, 54]}}}
    solution:
      - payer.request_auth: {for: therapy, attach: [visit]}
      - payer.answer_pend: {for: therapy, attach: [operation]}
      - ehr.record_auth: therapy
      - ehr.notice: {for: therapy, kind: approved-in-part, reference: "{{ seen.reference }}", units: "{{ seen.units }}"}
    checks:
      - *requested
      - *recorded
      - name: The provider is told the case and the units approved
        some: message
        for: therapy
        where:
          to: "{{ therapy.provider.id }}"
          kind: approved-in-part
          reference: "{{ final.auth_request.id }}"
          units: "{{ final.auth_request.approved_units }}"
