# A determiner that shows number, with its noun, as in "these old books".
#
# Those are the four demonstratives, as in the filter of Patil et al. (2024). Words may stand between the two.
name: determiner-noun
description: A demonstrative with its noun, as in "these old books"

classes:
  demonstrative: {word: [this, that, these, those]}

# spaCy's English pipelines and Universal Dependencies have the same label for this.
tree:
  determiner: {is: demonstrative, dep: det}
  noun: {head_of: determiner, after: determiner}

examples:
  positive:
    - She has read [determiner these] old [noun books].
    - I like [determiner that] [noun house].
  negative:
    - I know that dogs bark.
    - This is the house.
