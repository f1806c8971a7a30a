"""The sizes past which weighted rules are refused. Those of sentences and sets are in `languages.drawn`."""

SWITCHES = 10
RULES = 100_000
SYMBOLS = 1_000
WORDS = 60_000
RIGHT_SIDE = 50  # symbols and words in one rule
STEPS = 8  # in one path
PATHS = 8  # withheld by one set, and as many required
JOINS = 20_000  # of two symbols, once long rules are cut up and symbols are split by the structures
GROWTH = 0.999  # how often a symbol may bring itself back, on average
NODES = 1_000_000  # in one tree
CHART_WORK = 500_000_000  # rules tried in working out one sentence's probability
SEARCH_WORK = 1_000_000  # phrases tried in finding one sentence's trees
FRUITLESS = 5_000  # sentences drawn in a row that give no new pair
PAIRS = 100_000  # in one set
