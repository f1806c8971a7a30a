"""Constructions: their files, their patterns, and finding their instances."""
