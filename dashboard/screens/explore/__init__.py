"""The Explore page and its sections."""
