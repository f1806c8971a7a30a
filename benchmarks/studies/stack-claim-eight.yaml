# Does a superposition stack help the RNN on every test set, at the paper's size and by its recipe?
# See docs/typology.md.
corpus:
  grammar: cross-serial-one-rel
  # Each switch is 1 in half of them, and each pair of switches takes its four settings twice.
  languages: ["00000", "00101", "01010", "01111", "10011", "10110", "11001", "11100"]
  redraw: true

models:
  rnn: {type: rnn}
  rnn+sup: {type: rnn, stack: superposition}

# The paper's stopping rule: three epochs in a row without improvement, and no other limit.
training:
  validate_every: 70000            # sentences: one epoch
  halve_after: 2
  stop_after: 3

# The paper's ten trials of ten epochs, in the ranges of the code that it cites. Both models get the same ten.
# The paper searches in each language, and this study in one.
tuning:
  search: random
  trials: 10
  epochs: 10
  batch_tokens: {between: [512, 2048]}
  learning_rate: {between: [1e-5, 1e-3]}
  condition: "00000"

seeds: [1, 2, 3]

contrasts:
  - [rnn+sup, rnn]

# The claim needs a yes to all three. They average over sets, and `contrasts` gives each set by itself.
# 0.05 nats a token is 5% of perplexity.
questions:
  short:
    ask: Does a superposition stack help the RNN on sentences as short as those it trained on?
    compare: [rnn+sup, rnn]
    test: short
    expect: lower
    negligible: 0.005              # both models come within 0.05 of the floor here
  longer:
    ask: Does it help on longer sentences?
    compare: [rnn+sup, rnn]
    test: [medium, long]
    expect: lower
    negligible: 0.05
  crossing:
    ask: Does it help on the cross-serial sets?
    compare: [rnn+sup, rnn]
    test: [rel, conj1, conj2, nested]
    expect: lower
    negligible: 0.05
