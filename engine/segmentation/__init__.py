"""Ways to cut a picture into parts: regions, tiles and dominant colours."""
