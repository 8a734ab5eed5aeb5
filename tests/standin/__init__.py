"""A stateful GitHub on loopback. README.md describes how tests drive it."""
