"""Notes on how data was read, and on the rows that were left out."""
