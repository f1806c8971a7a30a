# A verb or auxiliary in the third person of the present tense, as in "she knows" and "they have".
#
# The tag of `verb` is VBZ in the singular and VBP in the plural. spaCy gives a plural one no feature for number or person.
name: third-person-verb
description: A third-person verb in the present tense, as in "she knows" and "they have"

classes:
  left-out: {word: [am, "'m", art, hast, dost]}    # for full verbs alone, add pos=AUX
  marked: [{tag: VBZ, not: left-out}, {tag: VBP, morph: Person=3, not: left-out}]
  unmarked: {tag: VBP, not: [left-out, morph=Person=1, morph=Person=2]}
  speaker: {word: [i, we, you, thou, ye, me, u]}
  third-person: {not: speaker}

tree:
  # A singular, or any verb that a treebank of Universal Dependencies gives the third person.
  - verb: marked
  # In the labels of spaCy's English pipelines, a plural is told by its subject.
  - verb: unmarked
    subject: &subject {is: third-person, dep: [nsubj, nsubjpass, expl], child_of: verb}
    and-i: &and-i {is: speaker, dep: conj, child_of: subject, absent: true}
  # An auxiliary has its predicate's subject, and so has the second verb of "they come and go".
  - verb: {is: unmarked, dep: [aux, auxpass, conj]}
    own-subject: {dep: [nsubj, nsubjpass], child_of: verb, absent: true}
    predicate: {head_of: verb}
    subject: {<<: *subject, child_of: predicate}
    and-i: *and-i

optional_labels: [nsubjpass, auxpass, expl, Person=1, Person=2]

examples:
  positive:
    - She [verb knows] the way.
    - The [subject boys] [verb know] the way.
    - They [verb have] gone home.
  negative:
    - We know the way.
    - You have gone home.
    - The boys knew the way.
    - They will know the way.
