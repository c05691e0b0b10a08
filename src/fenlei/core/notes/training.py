"""Notes on how a model was trained."""
