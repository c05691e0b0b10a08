"""Notes on predicting and other jobs."""
