# How many instances of "too big a house" does a model need, and when in training does it learn from them?
name: dose

corpus:
  text: data:babylm/babylm_10M     # or --set corpus.text=PATH
  split_sentences: true
  train_words: 300000
  validation_words: 10000
  tokenizer: {vocabulary: 4096, lowercase: true}

start_with: [{remove: big-mess.yaml}]  # so that the dose is all that a model sees

sweep: {dose: [0, 10, 100, 1000]}

conditions:
  dose-$dose: [{inject: templates.yaml, count: $dose}]  # each dose holds the smaller ones

models:
  opt: {type: opt, layers: 2, width: 64, heads: 2, dropout: 0, positions: 64}

training: {block_length: 64, batch_tokens: 512, learning_rate: 3e-3, warmup: 100, snapshots: 4}

seeds: [1, 2, 3]

tests:
  big-mess:
    items: items.csv
    metric: slor                   # one bad variant is a word shorter, which a plain sum would favour
    search: phrase                 # set an item aside if its phrase is in any training text
    cluster: adjective             # items with one adjective are not independent
    groups: words                  # whether the item's adjective and noun were among those injected

contrasts: [[dose-$dose, dose-0]]
