"""The Compare page and its sections."""
