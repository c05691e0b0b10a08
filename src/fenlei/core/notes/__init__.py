"""The messages that models, indexes and projects keep. A file holds a note's code and values, and never its words."""
