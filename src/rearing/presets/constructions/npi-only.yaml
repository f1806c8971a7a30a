# A polarity item after a subject with "only", or within a noun phrase such as "the only man who ever came".
name: npi-only
description: A polarity item under "only", as in "only Kim has ever been here"
based_on: npi

classes:
  licensor: {word: only}
  nominal: {pos: [NOUN, PROPN, PRON, NUM]}

tree:
  # Each tree holds in spaCy's English labels and in those of Universal Dependencies.
  - licensor: {is: licensor, dep: amod}
    noun: {is: nominal, head_of: licensor, after: licensor}
    item: {is: item, descendant_of: noun, after: noun}
  # "The only boy" licenses nothing beyond its own phrase, but "only the boy" does.
  - licensor: {is: licensor, dep: advmod}
    noun: {dep: [nsubj, nsubjpass, "nsubj:pass"], head_of: licensor, after: licensor}
    head: {head_of: noun}
    item: {is: item, descendant_of: head, after: licensor}
    next-clause: {dep: [conj, parataxis], child_of: head, after: licensor, before: item, absent: true}
    its-subject: {dep: [nsubj, nsubjpass, "nsubj:pass"], child_of: next-clause}

optional_labels: [nsubjpass, parataxis, "nsubj:pass"]

filter: licensor any* item

examples:
  positive:
    - "[licensor Only] the [noun boys] have [item ever] been here."
    - He is the [licensor only] [noun man] who [item ever] helped me.
  negative:
    - Only the boys have been here.
    - The only door was without any handle.
    - Anyone can see that he is only a boy.
