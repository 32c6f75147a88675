"""Behind `benchmarks/speed.py`. A section has `measure`, which gives raw figures, and `report`, which reads them."""
