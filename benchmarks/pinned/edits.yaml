corpus:
  text: phrases.txt
  pipeline: blank:en
  validation_words: 200
  train_words: 4000
  tokenizer: {vocabulary: 300, lowercase: true}
  seed: 3
constructions: ["mine.py:question"]
start_with: [{inject: templates.yaml, count: 4}]
conditions:
  original: []
  removed: [{remove: [span.yaml, counted.yaml], sparing: "mine.py:question"}]
  injected: [{inject: extra.csv, column: sentence, times: 2}]
  reordered: [{reorder: span.yaml, order: [numeral, adjective], share: 0.5}]
  balanced: [{balance: span.yaml, against: counted.yaml, slots: [adjective, numeral]}]
  kept: [{keep: span.yaml, variability: high, slots: adjective}]
  random: [{remove_random: {as_much_as: removed, seed: 1}}]
  thinned: [{remove_random: {tokens: 100}}]
  rewritten: [{rewrite: "mine.py:weeks", where: counted.yaml}]
models:
  bi: {type: ngram, order: 2}
  own: {type: python, code: "mine.py:bigram", options: {width: 2}}
training: {block_length: 16, batch_tokens: 512}
seeds: [1]
tests:
  order: {items: items.csv, metric: slor, join: {rated: {table: ratings.csv, on: item}}, ratings: rating}
  ends: {items: [items.csv], end: true, search: none}
contrasts: [[original, removed], [own, bi]]
