"""Putting an utterance into another language: by permuting it, marking it, or reordering its tree."""
