"""The Search page and its sections."""
