"""The Explain page and its sections."""
