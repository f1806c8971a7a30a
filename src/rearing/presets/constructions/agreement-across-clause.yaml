# A verb that agrees with its subject across a relative clause, as in "the boy who likes the dogs is here".
#
# The verb must show number: it is in the present tense, or is "was" or "were". The clause need not have a noun.
name: agreement-across-clause
description: Agreement across a relative clause, as in "the boy who likes the dogs is here"
based_on: agreement-across-phrase

# Each tree has both spaCy's English labels and those of Universal Dependencies.
tree:
  # The verb that agrees is an auxiliary, or else the head of the subject's clause.
  - subject: &subject {dep: [nsubj, nsubjpass, "nsubj:pass"]}
    clause: &clause {dep: [relcl, "acl:relcl"], child_of: subject, after: subject, subtree: true}
    predicate: {head_of: subject}
    verb: {is: agreeing, dep: [aux, auxpass, "aux:pass", cop], child_of: predicate, after: clause}
  - subject: *subject
    clause: *clause
    verb: {is: agreeing, head_of: subject, after: clause}

optional_labels: [nsubjpass, relcl, auxpass, "nsubj:pass", "acl:relcl", "aux:pass", cop]

examples:
  positive:
    - The [subject boy] [clause who likes the dogs] [verb is] here.
    - The [subject letters] [clause that she wrote] [verb have] been [predicate lost].
  negative:
    - The boy who liked the dogs went home.
    - I know the boy who likes the dogs.
