# A polarity item in a phrase with "without".
name: npi-without
description: A polarity item under "without", as in "she left without any money"
based_on: npi

classes:
  licensor: {word: without}

tree:
  # In the labels of spaCy's English pipelines, a preposition is the head of its phrase.
  - licensor: licensor
    item: {is: item, descendant_of: licensor, after: licensor}
  # In those of Universal Dependencies, it hangs on its noun or verb.
  - licensor: &marker {is: licensor, dep: [case, mark]}
    item: {is: item, head_of: licensor, after: licensor}
  - licensor: *marker
    head: {head_of: licensor, after: licensor}
    item: {is: item, descendant_of: head, after: licensor}

optional_labels: [case]

filter: licensor any* item

examples:
  positive:
    - She left [licensor without] [item any] money.
    - He went out [licensor without] saying [item anything].
  negative:
    - Without you I can do anything.
    - She left with some money.
