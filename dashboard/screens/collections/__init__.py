"""The Collections page and its sections."""
