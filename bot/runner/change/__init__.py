"""What differs between the base and the head, read without running anything."""
