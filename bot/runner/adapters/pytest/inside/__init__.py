"""Runs in the project's own Python, 3.8 or newer, and so imports nothing of tddbot's."""
