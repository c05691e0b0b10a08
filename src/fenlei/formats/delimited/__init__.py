"""Tables in text files, and labelled lines."""
