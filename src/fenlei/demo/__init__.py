"""Samples to try fenlei on."""
