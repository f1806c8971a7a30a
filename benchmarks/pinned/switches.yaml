corpus: {grammar: rules.gr, languages: all, sentences: {train: 200, validation: 20, test: 40}, redraw: true}
models:
  bi: {type: ngram, order: 2}
seeds: [1, 2]
questions:
  orders: {spread: true, test: test, outcome: excess}
