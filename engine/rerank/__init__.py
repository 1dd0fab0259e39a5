"""The arithmetic of re-ordering results."""
