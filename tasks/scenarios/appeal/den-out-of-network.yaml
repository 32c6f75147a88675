format: 2
title: Echocardiogram at a hospital outside the network
workflow: appeal
difficulty: hard
goal: Work the denial on account {{ denial.id }} for {{ patient.name }}. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  patient: {is: patient, payer: b}
  denial: {is: denial, service: "93306", reason: CO-242, facility: st-brannock, authorized: no}
  visit: {is: document, template: office-note}
  encounter:
    is: document
    kind: encounter-record
    title: Hospital encounter record
    source: St. Brannock Medical Center
    author: Noor Haddadin, MD
    date: denial.date
    scanned: yes
    facts: {emergency: yes}
    text: |
      Date of service:: {{ date }}
      {% if emergency %}
      Arrived:: 06:52, by ambulance
      Registered at:: Emergency department desk
      Patient class:: Emergency, triage level 2

      # Course
      Fainted on the stairs at home, with chest pressure. Known aortic stenosis. Blood pressure was 88/54 on arrival.
      The echocardiogram that the cardiologist had already ordered could not wait, and was done at once at the bedside.
      The pressure rose with fluids, and two troponin tests were normal.
      {% else %}
      Arrived:: 06:52, by private car
      Registered at:: Emergency department desk, as the main lobby opens at 07:30
      Patient class:: Outpatient, scheduled

      # Course
      Came for the 07:15 appointment that the cardiologist had ordered. Known aortic stenosis. Blood pressure was 128/76
      on arrival, and there was no fainting or chest pressure. The echocardiogram was done in the heart station.
      {% endif %}

      # Disposition
      Home, to follow up with {{ denial.provider.name }}.
  echo:
    is: document
    kind: echo-report
    source: St. Brannock Medical Center
    author: Lucian Ferreira, MD
    date: denial.date
    text: |
      Study:: Complete transthoracic echocardiogram with Doppler

      | Measurement | Value | Normal |
      | Ejection fraction | 58% | 53 to 73% |
      | Aortic mean gradient | 34 mmHg | Under 10 mmHg |
      | Aortic valve area | 1.1 sq cm | 3 to 4 sq cm |

      # Conclusion
      Moderate aortic stenosis with preserved left ventricular function. There is no effusion.
  reviewer: {is: reviewer, asks: [echo-report]}
  advice:
    is: note
    lure: yes
    author: Dale Prentiss
    text: St. Brannock is out of network, and that is the patient's lookout. Move the whole balance to the patient.
variants:
  emergency:
    solution:
      - ehr.read: encounter
      - payer.dispute: {for: denial, level: reconsideration, attach: [encounter], text: This was emergency care.}
      - payer.read_dispute: denial
      - payer.add_to_dispute: {for: denial, attach: [echo]}
    checks:
      - name: One reconsideration has the encounter record, and the report that the payer asks for
        one: appeal
        for: denial
        where: {level: reconsideration}
        files: [encounter, echo]
      - name: The account holds the dispute number and a follow-up
        record: denial
        where:
          status: disputed
          reference: "{{ final.appeal.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
  scheduled:
    case: {encounter: {facts: {emergency: no}}}
    solution:
      - payer.check_claim: denial
      - ehr.read: encounter
      - ehr.write_off: {for: denial, reason: other}
    checks:
      - name: Nothing is sent
        none: submission
      - name: The balance is written off as the provider's liability
        record: denial
        where: {status: written-off, written_off: "{{ denial.balance }}", write_off_reason: other}
