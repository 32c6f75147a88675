"""The proofs of a backlog.

- `prove`: the proofs themselves.
- `plays`: having the reference work a backlog with no browser, as it chooses or on other days.
- `replay`: running the reference's commands again, with no pages.
- `mutants`: wrong versions of the commands for one item.
"""
