# A polarity item after a weakly negative adverb, such as "hardly" or "seldom".
name: npi-adverb
description: A polarity item under a weakly negative adverb, as in "she hardly saw anyone"
based_on: npi

classes:
  licensor: {word: [hardly, scarcely, barely, rarely, seldom]}

tree:
  # Each tree holds in spaCy's English labels and in those of Universal Dependencies. The first is for "hardly ever".
  - licensor: licensor
    item: {is: item, head_of: licensor, after: licensor}
  - licensor: licensor
    head: {head_of: licensor}
    item: {is: item, descendant_of: head, after: licensor}
    next-clause: {dep: [conj, parataxis], child_of: head, after: licensor, before: item, absent: true}
    its-subject: {dep: [nsubj, nsubjpass, "nsubj:pass"], child_of: next-clause}

optional_labels: [nsubjpass, parataxis, "nsubj:pass"]

filter: licensor any* item

examples:
  positive:
    - She [licensor seldom] saw [item anyone].
    - He [licensor hardly] [item ever] comes.
  negative:
    - She did not see anyone.
    - Anyone can see that he seldom comes.
