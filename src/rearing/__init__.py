"""Controlled-rearing studies of language models."""
