# A polarity item in a question: one that ends in "?", or one that "whether" or "if" embeds.
name: npi-question
description: A polarity item in a question, as in "has he ever been here?"
based_on: npi

classes:
  mark: {word: "?"}
  embedding: {word: [whether, if]}

tree:
  # Each tree holds in spaCy's English labels and in those of Universal Dependencies.
  - licensor: mark
    head: {head_of: licensor}
    item: {is: item, descendant_of: head, before: licensor}
  - licensor: mark
    item: {is: item, head_of: licensor, before: licensor}
  - licensor: word=whether
    head: {head_of: licensor}
    item: &item {is: item, descendant_of: head, after: licensor}
  - licensor: word=if
    head: {dep: ccomp, head_of: licensor}
    item: *item
  - licensor: word=if
    head: {head_of: licensor}
    verb: {is: asking, head_of: head, before: licensor}
    item: *item

filter: item any* mark | embedding any* item

examples:
  positive:
    - Has he [item ever] been here[licensor ?]
    - I wonder [licensor whether] she saw [item anyone].
  negative:
    - He has not ever been here.
    - If she sees anyone, she will tell us.
