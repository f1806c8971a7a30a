# The first experiment of the Missing AANNs, with a learner that two cores can train. Needs data.
#
# After Misra and Mahowald (2024). An AANN is a phrase such as "a beautiful five days".
# First: rearing data get babylm, then aann-stimuli and aann-sentences. Or give paths of your own with --set.
description: >-
  Does a model learn AANNs without reading one? So small a text has few, so the conditions that keep or reorder
  them are first given the sentences that the paper found in 100M words.

corpus:
  text: data:babylm/babylm_10M     # --set corpus.text=PATH
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 4000000
  validation_words: 30000
  tokenizer: {vocabulary: 4096, lowercase: true}
  redraw: true                     # each seed draws its own sample and refill

conditions:
  original:
    - &sentences {inject: "data:aann-sentences/aann_sentences.txt", column: full_sentence}
  no-aann: [{remove: aann}]
  anan: [*sentences, {reorder: aann, order: [article, numeral, adjective, noun]}]
  naan: [*sentences, {reorder: aann, order: [numeral, adjective, article, noun]}]

models:
  gpt: {type: gpt, size: tiny}

seeds: [1, 2, 3, 4, 5]

tests:
  aann: &aann
    items: data:aann-stimuli/aanns_good.csv
    id: idx
    sentence: sentence
    phrase: construction           # what precedes it in the sentence is the prefix
    order: [dt, adj, numeral, noun]
    corruptions:
      order_swap: {swap: [adj, numeral]}
      no_article: {drop: dt}
      no_modifier: {drop: adj}
      no_numeral: {drop: numeral}
    join:
      ratings: {table: "data:aann-stimuli/mturk_ratings_20231004.csv", on: sentence}
    where:
      answer: {above: 7}           # people rated these above 7 out of 10
    exclude: [396, 1214]           # the paper found these two in BabyLM, which leaves 2,027
    cluster: adj                   # items with one adjective are not independent
    search: phrase                 # set an item aside if its phrase is in any training text
    metric: slor
  anan: {<<: *aann, order: [dt, numeral, adj, noun]}
  naan: {<<: *aann, order: [numeral, adj, dt, noun]}

# An item is right only if it beats four corruptions, which a small model seldom does. So most ask of the margin.
questions:
  reading-helps:
    ask: Do AANNs in training help?
    compare: [original, no-aann]
    test: aann
    expect: higher
  above-chance:
    ask: Is a model that never read an AANN above chance on them?
    condition: no-aann
    test: aann
    against: chance
    expect: higher
  learned:
    ask: Does it prefer AANNs more than it did before training?
    condition: no-aann
    test: aann
    outcome: margin
    against: untrained
    expect: higher
  other-orders:
    ask: Does it prefer AANNs more than the two orders that English lacks?
    compare: [{test: aann}, {test: [anan, naan]}]
    condition: no-aann
    outcome: margin
    expect: higher
  any-order:
    ask: Does a model learn to prefer one of those orders by reading it?
    weights:
      - {condition: anan, test: anan, weight: 0.5}
      - {condition: naan, test: naan, weight: 0.5}
      - {condition: no-aann, test: [anan, naan], weight: -1}
    outcome: margin
    expect: higher
  trained-orders:
    ask: Are AANNs that were never read preferred more than another order that was?
    weights:
      - {condition: no-aann, test: aann, weight: 1}
      - {condition: anan, test: anan, weight: -0.5}
      - {condition: naan, test: naan, weight: -0.5}
    outcome: margin
    expect: higher
