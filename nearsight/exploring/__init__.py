"""Views of a whole collection: its duplicates and its map."""
