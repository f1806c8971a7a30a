# All 32 languages, with a small lexicon and small models: under 15 minutes on two cores.
description: >-
  The design of the typological-alignment paper, scaled down: fewer words, fewer sentences, and four small
  models with no tuning.

corpus:
  grammar: cross-serial-one-rel
  languages: all
  words: {N: 40, VI: 40, VT: 8, VC: 4, ADJ: 8, P: 2, CAUS_ga: 3, CAUS_o: 3, CAUS_ni: 3}
  sentences: {train: 5000, validation: 1000, short: 1500, medium: 1000, long: 1000,
              rel: 500, conj1: 500, conj2: 500, nested: 500,
              case: 120, crossing-plain: 120, crossing-rel: 120,
              crossing-conj1: 0, crossing-conj2: 0, crossing-nested: 0}

models:
  rnn: {type: rnn, layers: 1, parameters: 7000}
  rnn+sup: {type: rnn, layers: 1, parameters: 7000, stack: superposition, stack_width: 8}
  lstm: {type: lstm, layers: 1, parameters: 7000}
  lstm+sup: {type: lstm, layers: 1, parameters: 7000, stack: superposition, stack_width: 8}

# Fits go on until the validation loss has not improved for three epochs.
training:
  learning_rate: 1e-2
  batch_tokens: 768

seeds: [1, 2, 3]

contrasts:
  - [rnn+sup, rnn]
  - [lstm+sup, lstm]

analysis:
  alignment: frequency             # counted from WALS; see the grammar file
  within: base_order               # SOV outnumbers VOS 564 to 25, so also look within each
  regression: default              # log(perplexity) ~ architecture * stack + the switches
