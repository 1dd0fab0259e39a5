"""Taking pictures and tables out of a collection."""
