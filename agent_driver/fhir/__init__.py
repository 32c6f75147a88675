"""Episodes that are worked by FHIR calls, with no browser."""
