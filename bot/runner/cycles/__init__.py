"""What each cycle of a plan can show, from the commits of a change."""
