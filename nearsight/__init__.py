"""Search image collections by example."""
