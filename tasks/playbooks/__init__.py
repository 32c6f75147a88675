"""The playbooks that all workflows share. A playbook is a kind of step in a reference solution, such as `ehr.read`.

A step yields intents, such as "click Submit", which an executor carries out. `base.Step` is the place to start.
"""
