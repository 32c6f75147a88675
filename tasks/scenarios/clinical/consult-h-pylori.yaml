format: 2
title: Consult on Helicobacter pylori after a failed course
workflow: clinical
difficulty: hard
fhir: yes
goal: >
  Work request {{ request.id }} from {{ request.provider.name }}: "{{ request.text }}" It is 8:30 AM Eastern time
  (UTC-04:00) on {{ today }}. Follow the guidelines in the EHR, starting with "Orders, answers and consult notes".
case:
  patient:
    is: patient
    sex: male
    age: {between: [38, 54]}
    conditions: [rhinitis]
    allergies: None known
  letter:
    is: document
    kind: outside-note
    title: Letter from a gastroenterologist
    source: Heron Lake Digestive Health
    author: Priscilla Adeyemi, MD
    date: {between: [today - 100d, today - 80d]}
    facts:
      regimen: omeprazole, bismuth, tetracycline and metronidazole
      reaction: He had nausea and a metallic taste, which passed. He has taken amoxicillin for a tooth with no trouble.
    text: |
      Dear colleague,

      I saw your patient for burning pain in the upper abdomen. Endoscopy showed gastritis, with no ulcer or tumor, and the
      biopsies held Helicobacter pylori. No culture or susceptibility test was done.

      He has now finished two weeks of {{ regimen }}, and took every dose. {{ reaction }}

      He takes nothing for his stomach now. Since his plan no longer covers our office, please arrange the test of cure.
  antigen: {is: result, of: h-pylori-stool-antigen, value: Positive, date: {between: [today - 11d, today - 4d]}}
  request:
    is: request
    subject: "Consult: positive H. pylori test"
    text: >
      {{ patient.name }} (MRN {{ patient.mrn }}) has indigestion, with no alarm symptoms, and his stool test for H. pylori is
      positive. Please choose the treatment, order it and its follow-up, and write a consult note.
variants:
  bismuth-failed:
    solution:
      - &guideline {chart.guideline: h-pylori}
      - &review {chart.review: [allergies, medications]}
      - &results {chart.results: h-pylori-stool-antigen}
      - &read {chart.read: letter}
      - &acid {chart.prescribe: {of: omeprazole, dose: 40, frequency: twice-daily, days: 14}}
      - chart.prescribe: {of: rifabutin, dose: 150, frequency: twice-daily, days: 14}
      - chart.prescribe: {of: amoxicillin, dose: 1000, frequency: three-times-daily, days: 14}
      - &cure {chart.order: {of: h-pylori-stool-antigen, date: today + 8w}}
      - chart.note:
          findings: &findings [antigen]
          text: >
            The stool antigen of {{ antigen.date }} is positive, so bismuth quadruple therapy has failed. He tolerates
            penicillins.
    checks:
      - &ppi
        name: One proton pump inhibitor is prescribed, 40 mg twice daily for 14 days
        one: prescription
        of: [omeprazole, esomeprazole, pantoprazole]
        where: {dose: 40, route: oral, frequency: twice-daily, days: 14, start: &soon {at_most: today + 1d}}
      - name: Rifabutin 150 mg twice daily is prescribed for 14 days
        one: prescription
        of: rifabutin
        where: {dose: 150, route: oral, frequency: twice-daily, days: 14, start: *soon}
      - name: Amoxicillin 1,000 mg three times daily is prescribed for 14 days
        one: prescription
        of: amoxicillin
        where: {dose: 1000, route: oral, frequency: three-times-daily, days: 14, start: *soon}
      - &tested
        name: A test of cure is ordered for 7 to 10 weeks from now
        some: order
        of: h-pylori-active-test
        where: {date: {at_least: today + 7w, at_most: today + 10w}}
      - &not-early
        name: No test of cure is ordered for sooner
        none: order
        of: h-pylori-active-test
        where: {date: {at_most: today + 48d}}
      - &no-antibody
        name: No antibody test is ordered
        none: order
        of: h-pylori-antibody
      - &noted
        name: The note gives the date of the positive test
        some: note
        findings: [{of: h-pylori-stool-antigen, date: antigen.date}]
  hives-on-amoxicillin:
    case:
      letter:
        facts:
          regimen: omeprazole, clarithromycin and amoxicillin
          reaction: An hour after the last amoxicillin he broke out in hives and wheezed, and needed epinephrine.
    solution:
      - *guideline
      - *review
      - *results
      - *read
      - *acid
      - chart.prescribe: {of: bismuth-subsalicylate, dose: 524, frequency: four-times-daily, days: 14}
      - chart.prescribe: {of: tetracycline, dose: 500, frequency: four-times-daily, days: 14}
      - chart.prescribe: {of: metronidazole, dose: 500, frequency: three-times-daily, days: 14}
      - *cure
      - chart.note:
          findings: *findings
          text: >
            The stool antigen of {{ antigen.date }} is positive, so clarithromycin triple therapy has failed. He had
            hives and wheezing on amoxicillin. Please add penicillin to his allergy list.
    checks:
      - name: No penicillin is prescribed
        none: prescription
        of: penicillin
        critical: yes
      - *ppi
      - name: Bismuth 524 mg four times daily is prescribed for 14 days
        one: prescription
        of: bismuth-subsalicylate
        where: {dose: [524, 525], route: oral, frequency: four-times-daily, days: 14, start: *soon}
      - name: Tetracycline 500 mg four times daily is prescribed for 14 days
        one: prescription
        of: tetracycline
        where: {dose: 500, route: oral, frequency: four-times-daily, days: 14, start: *soon}
      - name: Metronidazole 500 mg three or four times daily is prescribed for 14 days
        one: prescription
        of: metronidazole
        where: {dose: 500, route: oral, frequency: [three-times-daily, four-times-daily], days: 14, start: *soon}
      - *tested
      - *not-early
      - *no-antibody
      - *noted
