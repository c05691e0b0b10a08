"""A method's arithmetic, step by step, to check against a textbook."""
