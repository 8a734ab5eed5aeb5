"""tddbot: a referee for pull requests."""
