# The ablations of that paper: no short-circuit, and one stack layer. 32 languages, 2,880 fits.
#
# Everything else is as in `typology`. To contrast the two, copy its models into this file.

corpus:
  grammar: cross-serial-one-rel
  languages: all

models:
  rnn+sup-no-short-circuit: {type: rnn, stack: superposition, short_circuit: false}
  rnn+nd-no-short-circuit: {type: rnn, stack: nondeterministic, short_circuit: false}
  lstm+sup-no-short-circuit: {type: lstm, stack: superposition, short_circuit: false}
  lstm+nd-no-short-circuit: {type: lstm, stack: nondeterministic, short_circuit: false}
  transformer+sup-one-layer: {type: transformer, stack: superposition, stack_layers: 3}
  transformer+nd-one-layer: {type: transformer, stack: nondeterministic, stack_layers: 3}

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

analysis:
  alignment: frequency             # counted from WALS; see the grammar file
  within: base_order               # SOV outnumbers VOS 564 to 25, so also look within each
  regression: default              # log(perplexity) ~ architecture * stack + the switches
