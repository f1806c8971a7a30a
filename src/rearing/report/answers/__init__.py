"""Each answer in plain words, with the cautions that bear on it."""
