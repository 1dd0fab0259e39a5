"""Computing on arrays. Knows no collection, database or page."""
