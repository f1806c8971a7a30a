corpus:
  text: text.txt
  validation: held-out.txt
  pipeline: blank:en
  tokenizer: {vocabulary: 300, per_condition: true}
conditions:
  original: []
  removed: [{remove: very.yaml}]
models:
  opt: {type: opt, layers: 1, width: 4, heads: 1, positions: 32}
  old: {type: pretrained, name: pretrained}
  theirs: {type: scores, values: sum, base: e, files: [{test: order, tables: scores.csv}]}
training: {sequences: sentences, batch_tokens: 512, snapshots: 1}
tuning: {trials: 2, epochs: 1, learning_rate: [0.003, 0.02], condition: original}
seeds: [1]
tests:
  order: {items: items.csv, search: phrase}
contrasts: [[original, removed]]
