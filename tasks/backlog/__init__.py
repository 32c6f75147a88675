"""Backlogs: several working days at one desk.

- `scenario`: the scenario `backlog`, and its levels.
- `building`: filling a backlog's days with cases.
- `deadlines` and `expectations`: by when each item must be worked, and what is right for it on each day.
- `plans` and `clerks`: the scripted clerks who work a backlog, such as the reference.
- `guesses` and `guessers`: the baselines among them, who read no document.
- `minutes`: how long a step takes, which sizes a backlog and paces a clerk.
"""
