"""What is deleted: marking it, restoring it, and removing it for good."""
