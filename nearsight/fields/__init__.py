"""Images' fields and sets: testing them, sorting by them, listing and changing them."""
