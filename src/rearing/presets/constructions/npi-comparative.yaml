# A polarity item in what follows "than".
name: npi-comparative
description: A polarity item in a comparison, as in "she is taller than anyone"
based_on: npi

classes:
  licensor: {word: than}

tree:
  # Before a noun, "than" is the head in the labels of spaCy's English pipelines.
  - licensor: licensor
    item: {is: item, descendant_of: licensor, after: licensor}
  # Before a clause, and always in Universal Dependencies, it hangs on what follows.
  - licensor: licensor
    item: {is: item, head_of: licensor, after: licensor}
  - licensor: {is: licensor, dep: [case, mark]}
    head: {head_of: licensor, after: licensor}
    item: {is: item, descendant_of: head, after: licensor}

optional_labels: [case]

filter: licensor any* item

examples:
  positive:
    - She is taller [licensor than] [item anyone] in the town.
    - It was colder [licensor than] I had [item ever] known it.
  negative:
    - Anyone is taller than Kim.
    - She did not see anyone.
