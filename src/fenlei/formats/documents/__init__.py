"""Documents, and the folders, archives and crawls that hold them."""
