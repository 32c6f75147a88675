"""Bridges, which offer portalsim's tasks in other frameworks. Each needs its own extra, so none is imported here."""
