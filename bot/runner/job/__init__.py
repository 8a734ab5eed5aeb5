"""One job in GitHub Actions: claim it, test its pull request in a sandbox, report the evidence."""
