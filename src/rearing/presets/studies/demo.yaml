# Two generated languages, with and without a stack: under two minutes, and no download.
description: >-
  Does a stack help a small recurrent network, and does word order matter? 00000 is head-final, like
  Japanese, and 11111 is head-initial. Training sentences have 3 to 8 words; all test sets but `short`
  are longer.

corpus:
  grammar: cross-serial-one-rel    # a preset; or the path of a grammar file of your own
  languages: ["00000", "11111"]    # each is a condition; `all` gives the 32
  # A lexicon of 200 words in place of 1,366, and fewer sentences. 0 leaves a set out.
  words: {N: 70, VI: 60, VT: 24, VC: 8, ADJ: 12, P: 3, CAUS_ga: 5, CAUS_o: 5, CAUS_ni: 5}
  sentences: {train: 14000, validation: 2000, short: 3000, medium: 2000, rel: 2000,
              long: 0, conj1: 0, conj2: 0, nested: 0,
              crossing-rel: 0, crossing-conj1: 0, crossing-conj2: 0, crossing-nested: 0}
  redraw: true                     # each seed draws its own training sentences

models:
  rnn: {type: rnn, layers: 1, parameters: 16000}
  rnn+stack: {type: rnn, layers: 1, parameters: 16000, stack: superposition, stack_width: 12}

# Fits go on until the validation loss has not improved for three epochs.
training:
  learning_rate: 1e-2
  batch_tokens: 1024

seeds: [1, 2, 3]

# The run ends with their answers. A lower loss is a better prediction.
questions:
  stack:
    ask: Does a stack help the network with sentences that are longer than any it trained on?
    compare: [rnn+stack, rnn]
    test: medium
    expect: lower                  # the sign that means yes
  order:
    ask: Are crossing dependencies with a relative harder in the head-final order than in the head-initial?
    compare: ["00000", "11111"]
    model: [rnn, rnn+stack]
    test: rel
    expect: higher

# Exploratory, on every set. Each names two conditions, or two models.
contrasts:
  - [rnn+stack, rnn]
  - ["00000", "11111"]
