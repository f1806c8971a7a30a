# A polarity item in a clause of condition, after "if" or "unless".
name: npi-conditional
description: A polarity item in a condition, as in "if you see anyone, tell me"
based_on: npi

classes:
  licensor: {word: [if, unless]}
  not-embedded: {not: dep=ccomp}    # "She asked if anyone came" is a question

tree:
  # Each tree holds in spaCy's English labels and in those of Universal Dependencies. The first is for "few, if any".
  - licensor: licensor
    item: {is: item, head_of: licensor, after: licensor}
  - licensor: licensor
    head: {is: not-embedded, head_of: licensor, after: licensor}
    item: {is: item, descendant_of: head, after: licensor}
    verb: {is: asking, head_of: head, before: licensor, absent: true}

filter: licensor any* item

examples:
  positive:
    - "[licensor If] you see [item anyone], tell me."
    - We will stay [licensor unless] [item anything] happens.
  negative:
    - If you see him, tell anyone you like.
    - I wonder whether she saw anyone.
