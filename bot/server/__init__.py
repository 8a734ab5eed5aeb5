"""The App: routes, settling and timers."""
