# Is agreement across a relative clause easier to learn when the clause ends in its verb?
name: agreement

corpus:
  grammar: grammar.yaml            # its languages, 0 and 1, are the conditions, and its pairs the tests

models:
  lstm: {type: lstm, layers: 1, parameters: 20000}
  transformer: {type: transformer, layers: 2, parameters: 20000}
  trigram: {type: ngram, order: 3} # sees only the last two words

training: {learning_rate: 1e-2, epochs: 30}

seeds: [1, 2, 3]

contrasts:
  - ["1", "0"]
  - [lstm, transformer]
