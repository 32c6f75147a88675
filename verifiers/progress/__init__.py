"""Progress: how much of its score unfinished work has earned so far. Milestone rewards are its changes.

Progress is a pure function of the evidence, so work that returns to an earlier state returns to that state's progress.
No grade depends on it.
"""
