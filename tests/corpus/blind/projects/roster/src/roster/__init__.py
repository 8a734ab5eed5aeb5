"""Staff rostering."""
