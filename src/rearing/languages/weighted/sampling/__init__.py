"""Draws sets of sentences, and pairs."""
