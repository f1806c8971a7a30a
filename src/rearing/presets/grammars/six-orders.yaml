# All six orders of subject, verb and object.
description: All six orders of subject, verb and object, with case markers and complement clauses

atoms: [S, NP, SUBJ, OBJ, SC, CONJ]

switches:
  subject_side: 0 precedes the verb, 1 follows it
  object_side: 0 precedes the verb, 1 follows it
  subject_inside: 1 puts the subject between the verb and the object

# With the verb in the middle the third switch changes no simple clause, so two of the eight codes are left out.
languages:
  - "000"  # SOV
  - "001"  # OSV
  - "010"  # SVO
  - "100"  # OVS
  - "110"  # VOS
  - "111"  # VSO

# A slash labelled {switch} is flipped by that switch alone.
classes:
  N: {words: 120, category: NP}
  ga: {words: [ga], category: SUBJ\NP}
  o: {words: [o], category: OBJ\NP}
  ADJ: {words: 30, category: NP/NP}
  VI:
    words: 60
    category: S\{subject_side}SUBJ
  VT:
    words: 60
    category: (S\{subject_side}SUBJ)\{object_side}OBJ
    swapped_by: subject_inside
  VC:
    words: 20
    category: (S\{subject_side}SUBJ)\{object_side}SC
    swapped_by: subject_inside
  COMP: {words: 1, category: SC\S, flipped_by: object_side}
  CONJ: {words: 1, category: CONJ}

rules:
  coordination: {conjunction: CONJ, except: [ga, o, COMP]}

sets:
  train: {sentences: 14000, lengths: 3-9}
  validation: {sentences: 2000, lengths: 3-9}
  short: {sentences: 4000, lengths: 3-9}
  medium: {sentences: 4000, lengths: 10-11}
  embedded:
    sentences: 4000
    templates:
      - N ga N ga N ga VI COMP VC COMP VC
      - N ga N ga N ga N o VT COMP VC COMP VC

pairs:
  case:
    items: 500
    templates: [N ga N o VT, ADJ N ga N o VT, N ga ADJ N o VT]
    exchange: [ga, o]
  transitivity: {items: 500, from: embedded, replace: [VI, VT]}

frequencies:
  credit: >-
    Counted from Dryer, Matthew S. & Haspelmath, Martin (eds.) 2013, The World Atlas of Language Structures
    Online (wals.info), CC BY 4.0.
  features:
    subject_side: {feature: 81A, 0: [SOV, OSV, SVO], 1: [OVS, VOS, VSO], required: true}
    object_side: {feature: 81A, 0: [SOV, OSV, OVS], 1: [SVO, VOS, VSO]}
    subject_inside: {feature: 81A, 0: [SOV, SVO, OVS, VOS], 1: [OSV, VSO]}
  spread: &counts {"000": 564, "001": 4, "010": 488, "100": 11, "110": 25, "111": 95}
  complete: *counts
