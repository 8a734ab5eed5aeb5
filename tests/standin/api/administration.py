"""What `tddbot init` and `tddbot doctor` ask about a repository and the App."""
