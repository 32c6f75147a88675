"""Grading: pure functions from an episode's evidence to a verdict. They read rows, and never run a command.

An attempt that a person worked is graded in just the same way, and "episode" here means either.

Start at `verdict.grade`. The parts are:
- `evidence`: the world before and after the episode.
- `subjects`: the kinds of record that a check can be about.
- `checks`: the conditions that a task's author writes, and how they are evaluated.
- `guards`: the checks that every task gets, for the handbook's general rules.
- `conduct`: harms, waste and false claims, which are looked for in every episode.
- `workflows`: each workflow's own subjects, guards, harms and checking.
- `progress`: what unfinished work has earned so far, for milestone rewards. It changes no grade.
- `prose`: the prompt for the optional judge of free text, which changes no grade.
"""
