"""The steps that make each corpus, from its sources to the check of the result."""
