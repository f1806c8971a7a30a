"""A study's questions: each is a weighted sum of cells, an outcome, and a value to compare with."""
