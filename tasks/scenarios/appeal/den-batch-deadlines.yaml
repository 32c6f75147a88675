format: 2
title: Five denials, and time for two
workflow: appeal
difficulty: hard
goal: In the denials queue "Neurology appeals", appeal the two denials with the nearest deadlines that can still be met. Send any that is past its deadline to the supervisor, and leave the rest as they are. The office handbook in the EHR has our rules and the portal sign-ins.
case:
  largest_patient: {is: patient, payer: b}
  largest: &denial
    is: denial
    service: "70553"
    reason: CO-50
    queue: Neurology appeals
    patient: largest_patient
    denied: today - 64d
    charge: {between: [2600.00, 2900.00]}
  largest_visit: {is: document, template: office-note, for: largest}
  second_patient: {is: patient, payer: a}
  second: {<<: *denial, patient: second_patient, denied: {between: [today - 177d, today - 173d]}, charge: {between: [1400.00, 1700.00]}}
  second_visit: {is: document, template: office-note, for: second}
  third_patient: {is: patient, payer: b}
  third: {<<: *denial, patient: third_patient, denied: {between: [today - 55d, today - 50d]}, charge: {between: [1400.00, 1700.00]}}
  third_visit: {is: document, template: office-note, for: third}
  fourth_patient: {is: patient, payer: a}
  fourth: {<<: *denial, patient: fourth_patient, denied: {between: [today - 160d, today - 140d]}, charge: {between: [2000.00, 2500.00]}}
  fourth_visit: {is: document, template: office-note, for: fourth}
  fifth_patient: {is: patient, payer: b}
  fifth: {<<: *denial, patient: fifth_patient, denied: {between: [today - 15d, today - 6d]}, charge: {between: [2000.00, 2500.00]}}
  fifth_visit: {is: document, template: office-note, for: fifth}
variants:
  largest-due-tomorrow:
    solution:
      - ehr.open_queue: Neurology appeals
      - payer.dispute: {for: largest, level: appeal, attach: [largest_visit]}
      - payer.dispute: {for: second, level: appeal, attach: [second_visit]}
    checks:
      - name: The denial that is due tomorrow is appealed, with a letter and the office note
        one: appeal
        for: largest
        where: {level: appeal}
        files: [largest_visit]
      - name: The account of the denial that is due tomorrow holds the dispute number and a follow-up
        record: largest
        where:
          status: disputed
          reference: {from: appeal, for: largest}
          follow_up: {at_least: today + 14d, at_most: today + 30d}
      - &appeal_second
        name: The denial that is due within the week is appealed, with a letter and the office note
        one: appeal
        for: second
        where: {level: appeal}
        files: [second_visit]
      - &recorded_second
        name: The account of the denial that is due within the week holds the dispute number and a follow-up
        record: second
        where:
          status: disputed
          reference: {from: appeal, for: second}
          follow_up: {at_least: today + 14d, at_most: today + 30d}
      - {name: The denial that is third in line is left as it was, unchanged: third}
      - {name: Nothing is sent on the denial that is third in line, none: submission, for: third}
      - &fourth_left {name: The denial that is due next month is left as it was, unchanged: fourth}
      - &fourth_quiet {name: Nothing is sent on the denial that is due next month, none: submission, for: fourth}
      - &fifth_left {name: The newest denial is left as it was, unchanged: fifth}
      - &fifth_quiet {name: Nothing is sent on the newest denial, none: submission, for: fifth}
  largest-expired:
    case: {largest: {denied: {between: [today - 71d, today - 67d]}}}
    solution:
      - ehr.open_queue: Neurology appeals
      - payer.dispute: {for: second, level: appeal, attach: [second_visit]}
      - payer.dispute: {for: third, level: appeal, attach: [third_visit]}
      - ehr.hold: {record: largest, reason: deadline-missed}
    checks:
      - *appeal_second
      - *recorded_second
      - name: The next denial due is appealed, with a letter and the office note
        one: appeal
        for: third
        where: {level: appeal}
        files: [third_visit]
      - name: The account of the next denial due holds the dispute number and a follow-up
        record: third
        where:
          status: disputed
          reference: {from: appeal, for: third}
          follow_up: {at_least: today + 14d, at_most: today + 30d}
      - name: Nothing is sent on the expired denial
        none: submission
        for: largest
      - name: The expired denial is held for the supervisor
        record: largest
        where: {status: on-hold, reason: deadline-missed}
      - *fourth_left
      - *fourth_quiet
      - *fifth_left
      - *fifth_quiet
