"""The install step: which commands a checkout needs, and running them in the sandbox."""
