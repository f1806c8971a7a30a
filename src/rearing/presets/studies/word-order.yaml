# Do LSTMs and Transformers prefer some word orders, and are those the common ones? Needs data.
#
# After White and Cotterell (2021) and Kuribayashi et al. (2024); docs/gallery.md says where it differs.
# First: rearing data get pcfg.
description: >-
  One sample of trees is put into 16 of 64 word orders, chosen so that the six switches are balanced. Every order
  has the same sentences, so a model that finds one harder shows a bias of its own.

corpus:
  grammar: white-cotterell         # base-grammar.gr, with names for its switches and counts from WALS
  balanced: 16                     # or 32, or 64
  lengths: 1-40
  sentences: {train: 20000, validation: 1000, test: 2000}
  redraw: true                     # each seed draws its own trees to train on

models:
  lstm: {type: lstm, layers: 1, width: 48}
  transformer: {type: transformer, layers: 2, width: 48}
  trigram: {type: ngram, order: 3}

# Nothing stops early, so every order gets the same training.
training:
  epochs: 5
  batch_tokens: 1024
  warmup: 50
  decay: linear
  halve_after:
  stop_after:

# An order of middling frequency. Tuning in a common one could itself make the common orders look easier.
tuning: {search: grid, learning_rate: [2.5e-3, 5e-3, 1e-2, 2e-2, 4e-2, 8e-2, 1.25e-3], condition: "110011"}

seeds: [1, 2, 3]

# Floors differ a little, since some orders are more ambiguous. So each loss is taken over its floor.
questions:
  lstm-prefers:
    ask: Does the LSTM find some orders harder than others?
    <<: &spread {spread: true, test: test, outcome: excess}
    model: lstm
  transformer-prefers: {<<: *spread, model: transformer, ask: "Does the Transformer?"}
  stronger:
    ask: Does order matter more to the Transformer than to the LSTM?
    <<: *spread
    compare: [transformer, lstm]
    expect: higher
  lstm-typology:
    ask: Does the LSTM find the commoner orders easier?
    <<: &common {slope: frequency, scale: log, test: test, outcome: excess, expect: lower}
    model: lstm
  transformer-typology: {<<: *common, model: transformer, ask: "Does the Transformer find them easier?"}
  trigram-typology: {<<: *common, model: trigram, ask: "Does even a trigram find them easier?"}

analysis:
  alignment: frequency             # the rank correlation; 16 orders are too few for its test
