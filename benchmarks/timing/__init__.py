"""The sections of `benchmarks/speed.py`. Each has `measure`, which gives raw figures, and `report`, which reads them."""
