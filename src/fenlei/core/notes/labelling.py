"""Notes that a labelling project keeps."""
