"""From a pile of unlabelled texts to a model: a project file, the choice of rows, and estimates along the way."""
