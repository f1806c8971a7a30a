# A reflexive pronoun, as in "the boy hurt himself". Emphatic ones, as in "the king himself", agree too, and so are instances.
name: reflexive
description: A reflexive pronoun, as in "the boy hurt himself"

classes:
  reflexive: {word: [myself, yourself, thyself, himself, herself, itself, oneself, ourselves, yourselves, themselves]}

tree:
  # The object of a preposition, in the labels of spaCy's English pipelines.
  - reflexive: {is: reflexive, dep: pobj}
    preposition: {head_of: reflexive}
    verb: {is: pos=VERB, head_of: preposition}
    subject: &subject {dep: [nsubj, nsubjpass, "nsubj:pass"], child_of: verb, optional: true}
  # The same in those of Universal Dependencies.
  - reflexive: {is: reflexive, dep: obl}
    preposition: {dep: case, child_of: reflexive}
    verb: {is: pos=VERB, head_of: reflexive}
    subject: *subject
  # The object of a verb, in either.
  - reflexive: {is: reflexive, dep: [dobj, dative, obj, iobj]}
    verb: {head_of: reflexive}
    subject: *subject
  - reflexive: reflexive

optional_labels: [pobj, nsubjpass, dobj, dative, obl, case, obj, iobj, "nsubj:pass"]

filter: reflexive

examples:
  positive:
    - The [subject boy] [verb hurt] [reflexive himself].
    - The [subject girls] [verb talked] [preposition about] [reflexive themselves].
    - The king [reflexive himself] came.
  negative:
    - The boy hurt him.
