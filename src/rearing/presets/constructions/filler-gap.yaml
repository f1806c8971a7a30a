# A filler with a gap that can be heard, as in "what she bought __" and "the man I spoke to __".
#
# It finds questions, embedded questions and relative clauses whose gap is an object, a predicate or the object of a preposition.
# A subject ("who came") and an adverb ("when she came") leave the words in their usual order, and are no instances.
name: filler-gap
description: A fronted filler with a gap after the verb, as in "what she bought" and "the man I spoke to"

classes:
  wh: {word: [what, which, who, whom, whose, whatever, whichever, whoever]}
  pronoun: [wh, {word: that, tag: [WDT, WP]}]
  relative: [pronoun, tag=WRB]
  not-relative: {not: relative}
  adverbial: {word: [time, times, way, day, night, moment, minute, instant, year, place, reason]}
  noun: {pos: [NOUN, PROPN, PRON, DET, NUM], not: adverbial}
  verbal: {pos: [VERB, AUX]}

tree:
  # "What she bought" and "what it is", in spaCy's English labels and in those of Universal Dependencies.
  - filler: {is: pronoun, dep: &fronted [dobj, dative, attr, oprd, obj, iobj, obl, xcomp]}
    verb: {head_of: filler, after: filler}
  # "Which book she bought", in both.
  - filler: &determiner {is: wh, dep: [det, poss, "nmod:poss"]}
    noun: {dep: *fronted, head_of: filler}
    verb: {head_of: noun, after: noun}
  # "Who she spoke to", "to whom she spoke" and "in which house she lived", in spaCy's.
  - filler: {is: pronoun, dep: pobj}
    preposition: {head_of: filler}
    verb: {head_of: preposition, after: filler}
  - filler: *determiner
    noun: {dep: pobj, head_of: filler}
    preposition: {head_of: noun}
    verb: {head_of: preposition, after: noun}
  # In Universal Dependencies, the filler is the head of "what it is", and of a free relative such as "eat what she bought".
  - filler: wh
    verb: {dep: cop, child_of: filler, after: filler}
    subject: {dep: nsubj, child_of: filler, after: filler}
  - filler: wh
    verb: {dep: "acl:relcl", child_of: filler, after: filler}
    subject: &subject {is: not-relative, dep: [nsubj, nsubjpass, "nsubj:pass"], child_of: verb, before: verb}
  # "The book she bought", with no relative pronoun, in both. The filler is then the noun.
  - filler: noun
    verb: {is: verbal, dep: [relcl, "acl:relcl"], child_of: filler, after: filler}
    subject: *subject
    relative: {is: relative, descendant_of: verb, before: verb, absent: true}
    object: {dep: [dobj, obj, attr, acomp], child_of: verb, absent: true}
    infinitive: {is: word=to, dep: [aux, mark], child_of: verb, absent: true}

optional_labels: [dobj, dative, attr, oprd, acomp, poss, pobj, nsubjpass, relcl, obj, iobj, obl, cop, "nmod:poss", "nsubj:pass",
                  "acl:relcl"]

examples:
  positive:
    - I know [filler what] the man [verb found] in the garden.
    - "[filler Which] [noun book] did she [verb buy]?"
    - He is the man [preposition to] [filler whom] she [verb spoke].
    - I lost the [filler book] [subject she] [verb bought].
  negative:
    - I know that the man found the key in the garden.
    - I know the man who found the key.
    - I know when she came.
