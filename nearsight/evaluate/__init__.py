"""Measuring how well settings retrieve the images of a query’s own category."""
