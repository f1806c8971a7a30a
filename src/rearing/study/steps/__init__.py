"""A file for each kind of step: its settings, whose `run` does the work, and the function that plans it."""
