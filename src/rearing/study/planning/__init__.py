"""From a study to its plan, with every check that needs no long work."""
