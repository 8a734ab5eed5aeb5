"""Blind probes: what their writers are told of the code, and running them."""
