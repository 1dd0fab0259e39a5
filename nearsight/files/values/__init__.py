"""Fields' names, and their numbers and dates as people type them."""
