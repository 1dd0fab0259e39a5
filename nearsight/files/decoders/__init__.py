"""From the bytes of each format to a picture. Each format has a `read(content, max_pixels)`."""
