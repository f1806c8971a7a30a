"""Choosing utterances: to an exact size, to a dose, or to match other corpora."""
