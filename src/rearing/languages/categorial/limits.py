"""The sizes past which a grammar is refused, so that it never runs out of memory instead."""

SWITCHES = 10
CLASSES = 250  # a template is stored as one byte a class
WORDS = 60_000  # a sentence is remembered as two bytes a word
SENTENCE_LENGTH = 64
CATEGORY_DEPTH = 8
CATEGORY_CHARACTERS = 200
SENTENCES = 2_000_000  # in all the sets of one language
LISTED_TEMPLATES = 5_000  # in one recipe, once its variables are filled in
TEMPLATES = 200_000  # of one category and one length
STORED_PHRASES = 2_000_000
JOINED_PHRASES = 20_000_000  # tried while listing; ambiguity makes this more than are stored
COMBINATIONS = 200_000  # of two categories, while listing templates
CHART_WORK = 2_000_000  # pairs of categories tried for one sentence
GRAMMATICAL_TWINS = 20_000  # drawn in a row for one minimal pair
