corpus:
  grammar: relative-questions.yaml
  sentences: {train: 200, validation: 20, taught: 0, deciding: 10, familiar: 0, withheld: 0}
models:
  rnn: {type: rnn, layers: 1, width: 4}
training: {loss_after: [decl, quest], optimizer: muon, epochs: 1}
seeds: [1]
tests:
  fronting: {generate: deciding}
