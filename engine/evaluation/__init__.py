"""Precision, recall, their averages and their intervals."""
