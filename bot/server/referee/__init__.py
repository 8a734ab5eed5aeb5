"""The referee on GitHub: reading a pull request, running its job, and showing where it stands."""
