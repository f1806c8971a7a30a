"""Test items, token log-probabilities, SLOR and perplexity."""
