"""Exercises and their keys, as transformations of a template's layout."""
