"""Registering the App, for a server that has no credentials yet."""
