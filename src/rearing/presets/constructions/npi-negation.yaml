# A polarity item after "not", "never" or "nor", in that word's clause or one below it.
name: npi-negation
description: A polarity item under negation, as in "she did not see anyone"
based_on: npi

classes:
  licensor: {word: [not, "n't", nt, never, nor]}
  # The filter cuts "didn't" into "didn", "'" and "t", and leaves "cannot" and "didnt" whole.
  like-licensor: [licensor, {word: [t, cannot]}, {regex: '\w+nt'}]

tree:
  # In spaCy's English labels and in those of Universal Dependencies, where the item itself may be the head: "is not anything".
  - licensor: licensor
    item: {is: item, head_of: licensor, after: licensor}
  - licensor: licensor
    head: {head_of: licensor}
    item: {is: item, descendant_of: head, after: licensor}
    next-clause: {dep: [conj, parataxis], child_of: head, after: licensor, before: item, absent: true}
    its-subject: {dep: [nsubj, nsubjpass, "nsubj:pass"], child_of: next-clause}

optional_labels: [nsubjpass, parataxis, "nsubj:pass"]

filter: like-licensor any* item

examples:
  positive:
    - She did [licensor not] see [item anyone].
    - I do[licensor n't] think that he has [item ever] been here.
    - He never said anything.
  negative:
    - Did she see anyone?
    - Anyone can see that it is not true.
