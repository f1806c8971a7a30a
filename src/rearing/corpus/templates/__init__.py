"""Texts with gaps and their word lists, and the sentences that are made of them."""
