"""From a model and a test to a table of outcomes."""
