# 32 word orders with cross-serial dependencies, and one relativizer for all three cases.
#
# A reconstruction, from the paper's text, of the languages of "Typological Alignment of Stack-Based Language
# Models on Mildly Context-Sensitive Artificial Languages". The paper's tables and code were not used, so
# perplexities are not comparable digit for digit with its own.
#
# `cross-serial` has a word for each case's relativizer, and two of those are in no sentence that is short
# enough for training. Here they are one word, so that the tests measure syntax and not unseen words.
description: The 32 orders of cross-serial with one relativizer, so that training has every word of the tests

atoms: [S, NP, SUBJ, OBJ, DAT, SC, CONJ]
abbreviations:
  VP: S\SUBJ

# One digit of a language's code each. 00000 is head-final, like Japanese.
switches:
  base_order: 0 is SOV, 1 is VOS
  complementizer: 0 follows its clause, 1 precedes it
  adposition: 0 is a postposition whose phrase precedes the noun, 1 a preposition whose phrase follows it
  adjective: 0 precedes the noun, 1 follows it
  relative_clause: 0 is clause, relativizer, noun phrase; 1 is the reverse

# Categories are those of 00000. A * slash only applies, an x slash composes, and ^ is a gap.
seed: 0
classes:
  N: {words: 400, category: NP}
  ga: {words: [ga], category: SUBJ\*NP}
  o: {words: [o], category: OBJ\*NP}
  ni: {words: [ni], category: DAT\*NP}
  ADJ: {words: 100, category: NP/*NP, flipped_by: adjective}
  P: {words: 10, category: (NP/*NP)\*NP, flipped_by: adposition}
  VI: {words: 300, category: VP, flipped_by: base_order}
  VT: {words: 300, category: VP\OBJ, flipped_by: base_order}
  VC: {words: 100, category: VP\SC, flipped_by: base_order}
  COMP: {words: 1, category: SC\S, flipped_by: complementizer}
  CAUS_ga: {words: 50, category: (VP\SUBJ)/xVP, flipped_by: base_order}
  CAUS_o: {words: 50, category: (VP\OBJ)/xVP, flipped_by: base_order}
  CAUS_ni: {words: 50, category: (VP\DAT)/xVP, flipped_by: base_order}
  REL:
    words: 1
    category: [(SUBJ/*SUBJ)\*(S^OBJ), (OBJ/*OBJ)\*(S^OBJ), (DAT/*DAT)\*(S^OBJ)]
    flipped_by: relative_clause
  CONJ: {words: 1, category: CONJ}

rules:
  extraction: {of: OBJ, from: S}
  coordination:
    conjunction: CONJ
    except: [ga, o, ni, P, COMP, REL]

variables:
  K: [ga, o, ni]
  L: [ga, o, ni]

# Templates are written in 00000 and carried over to the other orders.
sets:
  train: {sentences: 70000, lengths: 3-8}
  validation: {sentences: 10000, lengths: 3-8}
  short: {sentences: 20000, lengths: 3-8}
  medium: {sentences: 20000, lengths: 9-10}
  long:
    sentences: 20000
    mix:
      - {lengths: 10-20, join: CONJ, parts: 3-10}
      - {lengths: 10-20, grow: 3-8, phrases: 8}
      - lengths: 11-20
        expand: N
        templates: &four-np N ga N $K N $L N o CAUS_$K CAUS_$L VT
  rel:
    sentences: 20000
    templates: &plain
      - &three-np N ga N $K N o CAUS_$K VT
      - *four-np
    rewrite:
      N $K: "[[N ga VT REL] N $K]"
  conj1:
    sentences: 20000
    templates: *plain
    rewrite:
      N $K: "[[N ga VT CONJ N ga VT REL] N $K]"
  conj2:
    sentences: 20000
    templates: *plain
    rewrite:
      N $K: "[[N ga VT REL CONJ N ga VT REL] N $K]"
  nested:
    sentences: 20000
    templates: *plain
    rewrite:
      N $K: "[[[N ga VT REL N ga] VT REL] N $K]"
  # Not in the paper, and empty unless a study gives it `sentences`. A study's `doses` draw from it.
  four-np: {sentences: 0, templates: *four-np}

# Not in the paper. 504 items divide evenly among 3, 6 or 24 templates.
pairs:
  # Training has these clauses, and a local pattern solves them: this only shows that the classes are learned.
  case: {items: 504, templates: *three-np, replace: &causatives [CAUS_ga, CAUS_o, CAUS_ni]}
  # The twin nests its dependencies instead of crossing them.
  crossing-plain: {items: 504, templates: *plain, exchange: *causatives}
  crossing-rel: {items: 504, from: rel, exchange: *causatives}
  crossing-conj1: {items: 504, from: conj1, exchange: *causatives}
  crossing-conj2: {items: 504, from: conj2, exchange: *causatives}
  crossing-nested: {items: 504, from: nested, exchange: *causatives}

frequencies:
  credit: >-
    Counted from Dryer, Matthew S. & Haspelmath, Martin (eds.) 2013, The World Atlas of Language Structures
    Online (wals.info), CC BY 4.0.
  features:
    base_order: {feature: 81A, 0: SOV, 1: VOS, required: true}
    # A proxy: WALS has adverbial subordinators, but no complementizers.
    complementizer:
      feature: 94A
      0: [Final subordinator word, Subordinating suffix]
      1: Initial subordinator word
    adposition: {feature: 85A, 0: Postpositions, 1: Prepositions}
    adjective: {feature: 87A, 0: Adjective-Noun, 1: Noun-Adjective}
    relative_clause: {feature: 90A, 0: Relative clause-Noun, 1: Noun-Relative clause}
  spread: {
    "00000": 79.25, "00001": 35.375, "00010": 70.875, "00011": 82.5,
    "00100": 12, "00101": 8.375, "00110": 13.125, "00111": 14.5,
    "01000": 48.875, "01001": 35, "01010": 47.5, "01011": 64.125,
    "01100": 11.375, "01101": 8.75, "01110": 12, "01111": 20.375,
    "10000": 0.25, "10001": 0.375, "10010": 0.125, "10011": 0.25,
    "10100": 0.375, "10101": 1.25, "10110": 0.25, "10111": 2.125,
    "11000": 0.25, "11001": 0.375, "11010": 0.125, "11011": 0.75,
    "11100": 2.125, "11101": 4.5, "11110": 1, "11111": 10.875,
  }
  complete: {
    "00000": 29, "00001": 1, "00010": 11, "00011": 12,
    "00100": 0, "00101": 0, "00110": 0, "00111": 0,
    "01000": 3, "01001": 4, "01010": 0, "01011": 3,
    "01100": 0, "01101": 0, "01110": 0, "01111": 4,
    "10000": 0, "10001": 0, "10010": 0, "10011": 0,
    "10100": 0, "10101": 0, "10110": 0, "10111": 0,
    "11000": 0, "11001": 0, "11010": 0, "11011": 0,
    "11100": 0, "11101": 1, "11110": 0, "11111": 7,
  }
