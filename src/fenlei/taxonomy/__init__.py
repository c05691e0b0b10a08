"""Labels that form a tree."""
