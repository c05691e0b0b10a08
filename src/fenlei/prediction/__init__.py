"""Predictions for files, folders and clusters, and the rows that need review."""
