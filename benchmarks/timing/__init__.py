"""The sections of `benchmarks/speed.py`. A section's `measure` gives raw figures, and its `report` presents them."""
