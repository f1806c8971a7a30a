# Each of the nine models on one language at full size, beside the floor. Results: docs/models.md.
corpus:
  grammar: cross-serial
  languages: ["00000"]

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
  batch_tokens: 768
  epochs: 12

tuning:
  search: grid
  learning_rate: [1e-3, 3e-3]
  epochs: 2
  condition: "00000"

seeds: [1]
