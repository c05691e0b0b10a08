"""Files and frames to Records, and Predictions to files."""

from fenlei.formats.io import STDIN, Data, is_piped, label_type, labelled, parts, paths_in, read, write, writer_for

__all__ = ["STDIN", "Data", "is_piped", "label_type", "labelled", "parts", "paths_in", "read", "write", "writer_for"]
