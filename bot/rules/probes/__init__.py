"""Blind probes and judges of another model family."""
