"""Each workflow's screens in the EHR. Every module that has a blueprint named `pages` is served."""
