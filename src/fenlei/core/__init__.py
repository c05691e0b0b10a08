"""The data types, errors and protocols that every other package shares."""
