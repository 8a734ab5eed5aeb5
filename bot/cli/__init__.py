"""The `tddbot` command, one file per subcommand."""
