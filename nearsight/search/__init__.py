"""Asking a collection for the images nearest to a query."""
