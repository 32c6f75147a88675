"""Each workflow's playbooks, and the conditions that its checks imply.

A workflow that `world/workflows` registers may have a package of the same name here. Nothing else lists it.

- Any module of the package may define playbooks: subclasses of `playbooks.base.Step` that set `verb`, implement `play`,
  and set `actions` or override `cost`. One that can be done over FHIR also implements `calls`.
- The module `checks` must exist, since a task's fingerprint hashes it. It may define `defaults_for(subject, case,
  item)`, which is asked about every check that has `for: ITEM`, of any workflow. That returns None if the subject or
  the item is not the workflow's own. Otherwise it returns two `Matches`: which rows count for the item, and what their
  fields must hold unless the check's `where` says otherwise.
"""
