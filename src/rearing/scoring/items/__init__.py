"""Test items, and the files that they come in."""
