"""Agents on the server: their prompts, their commits, and the pull requests opened for them."""
