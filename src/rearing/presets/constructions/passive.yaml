# Passives with an auxiliary, be or get.
#
# A participle without one ("a vase broken by Kim") is not an instance.
name: passive
description: A passive verb with its auxiliary, as in "the vase was broken (by Kim)"

# These serve the filter, which cuts "wasn't" into "wasn", "'" and "t".
classes:
  be-or-get:
    word: [be, am, is, are, was, were, been, being, isn, aren, wasn, weren, ain, isnt, arent, wasnt, werent, s, re, m,
           tis, twas, get, gets, got, gotten, getting, become, becomes, became]
  like-participle:
    - regex: '\w+(ed|en|wn|orn|ght)'
    - regex: '\w*(made|done|gone|come|told|sold|held|said|paid|laid|heard|found|bound|wound|ground|stood|read|spread|built|sent|spent|meant|lent|bent|left|kept|swept|felt|dealt|lost|cast|set|put|cut|shut|hit|hurt|shot|run|hung|sung|stung|flung|rung|strung|struck|stuck|sunk|drunk|borne|split|burnt|learnt|spelt|spilt|spoilt)'
    - word: [met, let, lit, won, begun, spun, dug, had, got, beat, bit, hid, broke, slain, thrust, burst, rent, wrung, swung]

tree:
  # In the labels of spaCy's English pipelines.
  - verb: any
    auxiliary: {dep: auxpass, child_of: verb}
    subject: {dep: [nsubjpass, csubjpass], child_of: verb, optional: true}
    by: {dep: agent, child_of: verb, optional: true}
    agent: {dep: pobj, child_of: by}
  # In those of Universal Dependencies, for a treebank in any language.
  - verb: any
    auxiliary: {dep: "aux:pass", child_of: verb}
    subject: {dep: ["nsubj:pass", "csubj:pass"], child_of: verb, optional: true}
    agent: {dep: "obl:agent", child_of: verb, optional: true}
    by: {dep: case, child_of: agent, optional: true}

optional_labels: [auxpass, nsubjpass, csubjpass, agent, pobj, "aux:pass", "nsubj:pass", "csubj:pass", "obl:agent", case]

filter: be-or-get any{0,10} like-participle

examples:
  positive:
    - The [subject vase] [auxiliary was] [verb broken].
    - The vase was broken [by by] the [agent children].
    - The letters haven't [auxiliary been] [verb sent] yet.
    - He got arrested.
  negative:
    - The children have broken the vase.
    - She was walking by the river.
