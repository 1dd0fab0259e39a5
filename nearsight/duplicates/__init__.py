"""The copies in a collection."""
