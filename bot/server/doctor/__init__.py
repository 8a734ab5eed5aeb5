"""Checking the set-up, for `tddbot doctor` and `/tdd doctor` alike.

A row may be posted on a public repository. It quotes no secret, and names no repository but its own.
"""
