"""Fixed-length keys for signatures, and the FAISS index that finds near ones."""
