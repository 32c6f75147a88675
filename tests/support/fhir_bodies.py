"""Odd values for mangling a FHIR body, and the positions in a body where they can go."""

from hypothesis import strategies as st

NUMBERS = [None, True, 0, -1, 1, 2.5, 1e308, 10**30, 1e-9]
TEXTS = ["", " ", "x" * 9000, "\0", "9999-12-31T23:59:59-14:00", "0001-01-01", "Patient/", "#a", "d"]
ODD = st.sampled_from([*NUMBERS, *TEXTS, [], [1], ["x"], {}, [{}], {"text": "K"}, [{"text": 1}], {"reference": 5}])
WORDS = """count frequency period periodUnit duration boundsPeriod boundsDuration event when end start value unit code
coding text reference identifier component note output valueString performer reasonCode dispenseRequest _status"""
NAMES = st.sampled_from(WORDS.split())


def positions_in(value):
    """Yield the container and the key or index of every value within a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from positions_in(value[key])
