"""Every GitHub call, and the text of checks and comments."""
