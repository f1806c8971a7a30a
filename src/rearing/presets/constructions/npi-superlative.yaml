# A polarity item in a noun phrase with a superlative, "first" or "last".
name: npi-superlative
description: A polarity item under a superlative, as in "the best book that I ever read"
based_on: npi

classes:
  licensor: [{tag: [JJS, RBS]}, {word: [first, last]}]
  like-licensor: [{regex: '\w+st'}]    # for the filter

tree:
  # Each tree holds in spaCy's English labels and in those of Universal Dependencies.
  - licensor: {is: licensor, dep: amod}
    noun: {head_of: licensor, after: licensor}
    item: &item {is: item, descendant_of: noun, after: noun}
  # "The most beautiful house that I ever saw."
  - licensor: {is: licensor, dep: advmod}
    adjective: {dep: amod, head_of: licensor, after: licensor}
    noun: {head_of: adjective}
    item: *item
  # "The best that I ever saw."
  - licensor: licensor
    item: {is: item, descendant_of: licensor, after: licensor}

filter: like-licensor any* item

examples:
  positive:
    - It is the [licensor best] [noun book] that I have [item ever] read.
    - She is the [licensor most] beautiful [noun woman] that I [item ever] saw.
  negative:
    - It is the best book in the house.
    - The best boys did not see anyone.
