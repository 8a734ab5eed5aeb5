"""A lending desk for a small library."""
