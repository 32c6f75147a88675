"""The portals that an agent works in: web screens and a FHIR API. They hold no business rule and know no task."""
