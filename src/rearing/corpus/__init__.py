"""Natural text: reading it, finding constructions in it, editing it and tokenizing it."""
