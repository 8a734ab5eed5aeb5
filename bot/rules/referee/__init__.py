"""Judging one pull request."""
