corpus: {text: trees.conllu, validation_words: 200, tokenizer: {vocabulary: 300}, match: sentences}
conditions:
  english: []
  shuffled: [{permute: fixed-shuffle, window: 3, marker: <R>}]
  marked: [{mark: "mine.py:verb", slot: verb, marker: <V>, after: 1}]
  swapped: [{linearize: swap, relations: obj}]
  thinned: [{remove: "mine.py:verb", share: 0.1}]
models:
  bi: {type: ngram, order: 2}
