"""Runs a repository's code and gathers evidence."""
