"""Each back-office workflow's rules.

A workflow's module provides `decide(store, item, today)`, which lists the item's acceptable dispositions.
"""
