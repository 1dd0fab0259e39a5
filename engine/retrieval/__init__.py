"""Finding the nearest of many signatures: sketches, FAISS, bounds, diffusion and feedback."""
