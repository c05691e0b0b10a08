"""The groups in a pile of texts that has no classes yet."""
