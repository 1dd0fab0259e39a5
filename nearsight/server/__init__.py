"""The dashboard's server: where it listens, and whom it lets in."""
