"""Guards: checks that tasks get without their authors writing them, for the handbook's general rules.

A guard holds at the start, and goes on holding unless some work breaks its rule. `registry` lists them all.
"""
