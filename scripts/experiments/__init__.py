"""The papers’ experiments, and the fitting of constants."""
