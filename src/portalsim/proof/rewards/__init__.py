"""The proof of milestone rewards: no mutant, loop or undo earns more than its final score. It needs no browser.

`prove` plays a task, and `backlog` a backlog. `audit` checks the rewards of each command, and `cycles` repeats one.
"""
