"""Categorial grammars with word-order switches, and the languages they generate."""
