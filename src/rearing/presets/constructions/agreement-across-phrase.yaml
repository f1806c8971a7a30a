# A verb that agrees with its subject across a prepositional phrase, as in "the key to the doors is lost".
#
# The verb must show number: it is in the present tense, or is "was" or "were". The two nouns may have the same number.
name: agreement-across-phrase
description: Agreement across a prepositional phrase, as in "the key to the doors is lost"

classes:
  agreeing: [{tag: [VBZ, VBP]}, {word: [was, were]}]

tree:
  # In the labels of spaCy's English pipelines. The verb that agrees is the clause's head, or else its auxiliary.
  - subject: &subject {dep: [nsubj, nsubjpass, "nsubj:pass"]}
    preposition: &preposition {dep: prep, child_of: subject, after: subject}
    noun: &object {dep: pobj, child_of: preposition}
    predicate: &predicate {head_of: subject}
    verb: &auxiliary {is: agreeing, dep: [aux, auxpass, "aux:pass", cop], child_of: predicate, after: noun}
  - subject: *subject
    preposition: *preposition
    noun: *object
    verb: &verb {is: agreeing, head_of: subject, after: noun}
  # In those of Universal Dependencies.
  - subject: *subject
    noun: &modifier {dep: nmod, child_of: subject, after: subject}
    preposition: &case {dep: case, child_of: noun, before: noun}
    predicate: *predicate
    verb: *auxiliary
  - subject: *subject
    noun: *modifier
    preposition: *case
    verb: *verb

optional_labels: [nsubjpass, prep, pobj, auxpass, "nsubj:pass", "aux:pass", cop, nmod, case]

examples:
  positive:
    - The [subject key] [preposition to] the [noun doors] [verb is] on the table.
    - The [subject friends] of my brother [verb have] [predicate arrived].
  negative:
    - The friends of my brother arrived.
    - The key is on the table.
    - Where is the key to the doors?
