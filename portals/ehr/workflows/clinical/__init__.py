"""A clinician's screens: requests, the record, trends, order entry and guidelines."""
