"""Models: which can be reached, and asking them to write, triage and review."""
