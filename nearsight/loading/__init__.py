"""A collection's images and signatures at one revision, and their caches."""
