"""A table's numbers, dates and categories."""
