"""The Duplicates page and its sections."""
