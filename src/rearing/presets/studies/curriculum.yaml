# Does child speech first help? Needs data.
#
# After Huebner et al. (2021) and Constantinescu et al. (2025), who have more text and other models and tests.
# First: rearing data get babylm, then blimp. With your own English, CHILD must have 220,000 tokens and ADULT 1,020,000:
#
#   rearing run curriculum --set corpus.text=ADULT --set conditions.child-first.phases.0.text=CHILD \
#     --set conditions.child-last.phases.1.text=CHILD --set conditions.mixed.mix.0.text=CHILD
description: >-
  All models of a seed read the same speech to and by children, and the same written text: the speech first, the speech
  last, or both mixed. Each phase has its own warm-up and decay, so the mixed condition has one where the others have two.
  The items of the test "verbs" are model-written.

corpus:
  text:                            # the written text
    - data:babylm/babylm_10M/gutenberg.train
    - data:babylm/babylm_10M/wikipedia.train
  split_sentences: true            # BabyLM's lines are not sentences
  validation_words: 10000
  tokenizer: {vocabulary: 4096, lowercase: true}
  match: none                      # the conditions end on different texts, and are equal in all their tokens
  redraw: true

conditions:
  child-first:
    phases:
      - &child {text: &speech "data:babylm/babylm_10M/aochildes.train", train_tokens: 200000}
      - &adult {train_tokens: 1000000}    # with no source, it is the corpus's
  child-last:
    phases: [*adult, *child]
  mixed:
    mix: [{text: *speech, share: 1}, {share: 5}]
    train_tokens: 1200000

models:
  gpt: {type: gpt, size: tiny}

training: {epochs: 4, batch_tokens: 2048}    # one size of batch, so that all make about as many updates

seeds: [1, 2, 3, 4, 5]

tests:
  determiners: {items: "data:blimp/determiner_noun_agreement_1.jsonl"}
  reflexives: {items: "data:blimp/anaphor_number_agreement.jsonl"}
  passives: {items: ["data:blimp/passive_1.jsonl", "data:blimp/passive_2.jsonl"]}
  verbs: {items: verb-agreement, count: 1600, where: {distance: adjacent}}

questions:
  first-or-mixed:
    ask: Does a model judge grammar better if child speech came first than if it was mixed in?
    compare: [child-first, mixed]
    test: &all [determiners, reflexives, passives, verbs]
    expect: higher
    negligible: 0.02
  first-or-last:
    ask: Does it judge better if child speech came first than if it came last?
    compare: [child-first, child-last]
    test: *all
    expect: higher
    negligible: 0.02
