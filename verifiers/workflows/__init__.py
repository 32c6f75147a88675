"""Each workflow's part of grading, in a folder that has the workflow's name. Modules are found by their names.

`subjects.py` provides:
- `SUBJECTS: dict[str, Subject]`, the records that its checks can be about. Its work item must be among them, under the
  workflow's `item_kind`.

`guards.py` provides:
- `GUARDS: dict[str, Guard]`, if the workflow has guards of its own.
- `reliant_acts(evidence, item)`, if its item is a clerk's `WorkItem`. It yields a `ReliantAct` for each standing act on
  the item that needs a safeguard.
- `number_mismatches(store, item, before)`, likewise. It yields a phrase, to follow "RF1234567 has", for each recorded
  number that does not belong to the item. `before` is the item as it was at the start.

`harms.py` provides:
- `harms(checks, evidence)`, which yields each `Harm` of this workflow. It is called for every episode of any workflow,
  and `checks` are the task's, with each `any_of` replaced by its options.

`checks.py` is needed only where comparing fields is not enough. Both of its functions get rows of every subject:
- `faults(check, row, evidence)` lists a row's further faults, such as those in a dispute's letter.
- `equivalents(row, evidence)` yields other forms of the row, any of which may meet a check in its place.
"""
