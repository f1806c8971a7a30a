"""Reads and checks the three kinds of file."""
