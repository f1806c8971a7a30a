# The typological-alignment paper in full: 32 languages, 9 models, 4,320 fits. Days on a laptop.
#
# After "Typological Alignment of Stack-Based Language Models on Mildly Context-Sensitive Artificial
# Languages". docs/typology.md says where this reconstruction differs. Run `rearing plan` first.

corpus:
  grammar: cross-serial-one-rel    # a preset; or the path of a grammar file of your own
  languages: all

# Each is sized to 200,000 parameters.
models:
  rnn: {type: rnn}
  rnn+sup: {type: rnn, stack: superposition}
  rnn+nd: {type: rnn, stack: nondeterministic}
  lstm: {type: lstm}
  lstm+sup: {type: lstm, stack: superposition}
  lstm+nd: {type: lstm, stack: nondeterministic}
  transformer: {type: transformer}
  transformer+sup: {type: transformer, stack: superposition}
  transformer+nd: {type: transformer, stack: nondeterministic}

training:
  validate_every: 70000            # sentences: one epoch
  halve_after: 2                   # validations in a row without improvement
  stop_after: 3

# For each language and model: ten trials, compared on validation loss after ten epochs.
tuning:
  search: random
  trials: 10
  epochs: 10
  batch_tokens: {between: [512, 2048]}
  learning_rate: {between: [1e-5, 1e-3]}

seeds: [1, 2, 3, 4, 5]

contrasts:
  - [rnn+sup, rnn]
  - [rnn+nd, rnn]
  - [lstm+sup, lstm]
  - [lstm+nd, lstm]
  - [transformer+sup, transformer]
  - [transformer+nd, transformer]

analysis:
  alignment: frequency             # counted from WALS; see the grammar file
  within: base_order               # SOV outnumbers VOS 564 to 25, so also look within each
  regression: default              # log(perplexity) ~ architecture * stack + the switches
