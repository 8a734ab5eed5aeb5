"""Signing in, and what a signed-in person may ask for."""
