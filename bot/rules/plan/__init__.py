"""Planned cycles: a pull request that follows a file of declared red-green-refactor steps."""
