"""What a pair's distance is made of."""
