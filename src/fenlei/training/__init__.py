"""Labelled records in, a model out."""
