corpus:
  grammar: six-orders.yaml
  languages: [000, 001]
  sentences: {train: 300, validation: 50, short: 50, medium: 0, embedded: 0, transitivity: 0, case: 10}
  seed: 2
models:
  bi: {type: ngram, order: 2}
  lstm: {type: lstm, layers: 1, width: 2, stack: nondeterministic}
  transformer:
    {type: transformer, layers: 2, width: 4, heads: 1, tuning: {search: grid, batch_tokens: [256, 512]}}
training: {epochs: 2}
seeds: [1]
contrasts: [[000, 001], [lstm, transformer]]
