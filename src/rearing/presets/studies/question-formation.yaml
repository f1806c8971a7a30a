# With the deciding cases withheld, which of the nine models fronts the main auxiliary?
#
# After McCoy, Frank and Linzen (2020) and DuSell and Cotterell (2025), with a model-written grammar of our own.
# docs/gallery.md says where it differs.
description: >-
  Models read sentences, each followed by its copy or its question. No question's subject has a relative clause, so
  training fits both moving the main auxiliary and moving the first. The test `fronting` tells the two apart by the
  first word that a model generates. One that fails the test `control` has learned neither rule.

corpus:
  grammar: relative-questions
  words: {Det: 2, Noun_s: 3, Noun_p: 3, Intransitive: 2, Transitive: 2, Preposition: 1, Rel: 1}
  sentences: {train: 40000, taught: 500, familiar: 0, withheld: 0}
  redraw: true

models:
  rnn: &rnn {type: rnn, layers: 1, parameters: 30000, dropout: 0}
  rnn+sup: {<<: *rnn, stack: superposition, stack_width: 16}
  rnn+nd: {<<: *rnn, stack: nondeterministic}
  lstm: &lstm {type: lstm, layers: 1, parameters: 30000, dropout: 0}
  lstm+sup: {<<: *lstm, stack: superposition, stack_width: 16}
  lstm+nd: {<<: *lstm, stack: nondeterministic}
  transformer: &transformer {type: transformer, layers: 3, parameters: 30000, dropout: 0}
  transformer+sup: {<<: *transformer, stack: superposition, stack_width: 16, stack_layers: 2}
  transformer+nd: {<<: *transformer, stack: nondeterministic, stack_layers: 2}

# The loss is on the copy or the question alone. Nothing stops early, so all models get the same training.
training: {loss_after: [decl, quest], optimizer: muon, epochs: 4, warmup: 50, decay: linear, halve_after: , stop_after: }
tuning: {search: grid, learning_rate: [1e-3, 3e-3, 1e-2, 3e-2, 1e-1], epochs: 2}

seeds: [1, 2, 3, 4, 5]

tests:
  fronting: {generate: deciding}
  control: {generate: taught}

questions:
  rnn: &main-or-first
    ask: Does the RNN begin a question with the main auxiliary more often than with the first?
    compare: ["fronting:first", "fronting:linear:first"]
    model: rnn
    expect: higher
  rnn+sup: {<<: *main-or-first, model: rnn+sup, ask: "Does the RNN with a superposition stack?"}
  rnn+nd: {<<: *main-or-first, model: rnn+nd, ask: "Does the RNN with a nondeterministic stack?"}
  lstm: {<<: *main-or-first, model: lstm, ask: "Does the LSTM?"}
  lstm+sup: {<<: *main-or-first, model: lstm+sup, ask: "Does the LSTM with a superposition stack?"}
  lstm+nd: {<<: *main-or-first, model: lstm+nd, ask: "Does the LSTM with a nondeterministic stack?"}
  transformer: {<<: *main-or-first, model: transformer, ask: "Does the Transformer?"}
  transformer+sup: {<<: *main-or-first, model: transformer+sup, ask: "Does the Transformer with a superposition stack?"}
  transformer+nd: {<<: *main-or-first, model: transformer+nd, ask: "Does the Transformer with a nondeterministic one?"}
  stacks:
    ask: Does a stack make a model likelier to begin with the main auxiliary?
    compare: &with-and-without
      - {model: [rnn+sup, rnn+nd, lstm+sup, lstm+nd, transformer+sup, transformer+nd]}
      - {model: [rnn, lstm, transformer]}
    test: fronting:first
    expect: higher
  # Guessing gives the main auxiliary more often than the linear rule does, so failing could pass for a bias.
  stacks-control:
    ask: Does a stack change how often a model begins rightly where training decides the rule?
    compare: *with-and-without
    test: control:first
    negligible: 0.05
