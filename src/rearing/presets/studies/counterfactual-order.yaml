# Is English harder with one head and dependent swapped? Needs data.
#
# After Xu et al. (2026), who also have Japanese, more text, larger models and rules of their own for each swap.
# First: rearing data get babylm, then blimp. Or use any English text, with --set corpus.text=PATH.
description: >-
  In each language one kind of dependent stands on the other side of its head, against the order that goes with the rest
  of English. The validation text and the minimal pairs are reordered likewise.

corpus:
  text: data:babylm/babylm_10M
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 2000000
  validation_words: 30000
  tokenizer: {vocabulary: 4096, lowercase: true}
  redraw: true

# The relations are those of spaCy's English pipelines.
conditions:
  english: []
  object-verb: [{linearize: swap, relations: dobj}]                    # She the book read.
  postpositions: [{linearize: swap, relations: [pobj, pcomp]}]         # She sat the garden in.
  predicate-copula: [{linearize: swap, relations: [attr, acomp]}]      # She very happy was.
  verb-auxiliary: [{linearize: swap, relations: [aux, auxpass]}]       # She read has the book.

models:
  gpt: {type: gpt, size: tiny}

seeds: [1, 2, 3]

tests:
  determiners: {items: "data:blimp/determiner_noun_agreement_1.jsonl"}
  reflexives: {items: "data:blimp/anaphor_number_agreement.jsonl"}
  passives: {items: ["data:blimp/passive_1.jsonl", "data:blimp/passive_2.jsonl"]}

questions:
  objects: &harder
    ask: Is English harder with the object before the verb?
    compare: [object-verb, english]
    test: validation
    expect: higher
  postpositions: {<<: *harder, ask: "Is it harder with postpositions?", compare: [postpositions, english]}
  copulas: {<<: *harder, ask: "Is it harder with the copula last?", compare: [predicate-copula, english]}
  auxiliaries: {<<: *harder, ask: "Is it harder with auxiliaries after the verb?", compare: [verb-auxiliary, english]}
  grammar:
    ask: Do the four swapped languages leave a model worse at minimal pairs?
    compare: [{condition: [object-verb, postpositions, predicate-copula, verb-auxiliary]}, {condition: english}]
    test: [determiners, reflexives, passives]
    expect: lower
    negligible: 0.02
