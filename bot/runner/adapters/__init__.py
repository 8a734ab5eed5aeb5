"""One file per test runner."""
