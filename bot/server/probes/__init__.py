"""Probes and judges on the server: criteria from GitHub, calls to models, and the vault."""
