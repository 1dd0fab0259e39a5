"""Telling a true copy of a picture from one that only looks like it."""
