"""Rows counted once: where training, comparing and ranking features begin."""
