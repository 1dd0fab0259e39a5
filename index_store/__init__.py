"""What is on disk: the catalogue, signature files and thumbnails. No image maths."""
