"""Calling the old and the new code with the same inputs: all of it that is alike in every language."""
