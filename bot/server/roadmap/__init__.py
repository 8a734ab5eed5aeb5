"""Roadmaps on GitHub: their issues, their milestones' issues, and the pull requests that join them."""
