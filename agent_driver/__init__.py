"""The agent driver: attempts, episodes on the screen or over FHIR, the browser, and the agents that work them."""
