"""Roadmaps: a frozen outcome, scheduled milestones, and done that stays done."""
