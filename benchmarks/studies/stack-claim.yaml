# Does a superposition stack help the RNN on every test set, once it is causal? Results: docs/typology.md.
corpus:
  grammar: cross-serial
  languages: ["00000", "00011", "11101", "11111"]  # The two commonest orders of each base order.

models:
  rnn: {type: rnn}
  rnn+sup: {type: rnn, stack: superposition}

training:
  batch_tokens: 768
  epochs: 12

tuning:
  search: grid
  learning_rate: [1e-3, 3e-3]
  epochs: 2
  condition: "00000"

seeds: [1, 2, 3]

contrasts:
  - [rnn+sup, rnn]
