# A polarity item after a negative noun phrase, such as "no boy", "nobody" or "nothing".
name: npi-no
description: A polarity item under a negative noun phrase, as in "nobody saw anything"
based_on: npi

classes:
  determiner: {word: ["no", neither]}
  pronoun: {word: [nobody, nothing, none, nowhere]}
  licensor: [determiner, pronoun]

tree:
  # Each tree holds in spaCy's English labels and in those of Universal Dependencies.
  - licensor: {is: determiner, dep: det}
    noun: {dep: &argument [nsubj, nsubjpass, "nsubj:pass", dobj, attr, obj], head_of: licensor}
    head: {head_of: noun}
    item: &item {is: item, descendant_of: head, after: licensor}
    next-clause: &next-clause {dep: [conj, parataxis], child_of: head, after: licensor, before: item, absent: true}
    its-subject: &its-subject {dep: [nsubj, nsubjpass, "nsubj:pass"], child_of: next-clause}
  - licensor: {is: pronoun, dep: *argument}
    head: {head_of: licensor}
    item: *item
    next-clause: *next-clause
    its-subject: *its-subject
  # The item is within the phrase: "with no hope of any help".
  - licensor: {is: determiner, dep: det}
    noun: {head_of: licensor}
    item: {is: item, descendant_of: noun, after: licensor}
  - licensor: pronoun
    item: {is: item, descendant_of: licensor, after: licensor}

optional_labels: [nsubjpass, dobj, attr, obj, parataxis, "nsubj:pass"]

filter: licensor any* item

examples:
  positive:
    - "[licensor Nobody] saw [item anything]."
    - "[licensor No] [noun boy] has [item ever] been here."
  negative:
    - No, she has seen anything you like.
    - She did not see anyone.
