"""Driving a coding agent through a list of tasks, one phase at a time."""
