"""Running one coding agent for one phase, and taking its patch."""
