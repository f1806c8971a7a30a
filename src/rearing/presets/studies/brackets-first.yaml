# Do nested or crossing brackets before English save tokens, against random tokens? Needs data.
#
# After Papadimitriou and Jurafsky (2023) and Hu et al. (2025); docs/gallery.md says where it differs.
# First: rearing data get babylm. Or give any English text with --set corpus.text=PATH.
description: >-
  A model first reads brackets that nest, brackets that cross, or random tokens. It then gets new embeddings and
  reads English. The random tokens show how much of a gain comes of any training at all.

corpus:
  text: data:babylm/babylm_10M     # --set corpus.text=PATH
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 3000000
  validation_words: 30000
  tokenizer: {vocabulary: 4096, lowercase: true}
  redraw: true                     # each seed draws its own strings and its own sample of English

# Each first phase has 128 types of token, and enough strings for its budget.
conditions:
  english: []
  nested:
    phases:
      - {formal: dyck, types: 64, sentences: 16000, tokens: 500000}
      - &english {reset: [embeddings, optimizer]}    # with no source, it is the corpus's
  crossing:
    phases:
      - {formal: shuffled-dyck, types: 64, sentences: 16000, tokens: 500000}
      - *english
  random:
    phases:
      - {formal: uniform, types: 128, sentences: 16000, tokens: 500000}
      - *english

models:
  gpt: {type: gpt, size: tiny}

training:
  epochs: 2                        # of English; after one pass a tiny GPT only equals a trigram
  validate_every: 6000             # blocks; the tokens saved are read off this curve

seeds: [1, 2, 3]

questions:
  nested-helps:
    ask: Is English learned better after nested brackets than after random tokens?
    compare: [nested, random]
    <<: &better {test: validation, outcome: loss, expect: lower}
  crossing-helps:
    ask: Is it learned better after crossing brackets than after random tokens?
    compare: [crossing, random]
    <<: *better
  crossing-best:
    ask: Do crossing brackets help more than nested ones?
    compare: [crossing, nested]
    <<: *better
  better-than-nothing:
    ask: Is English learned better after brackets than from scratch?
    compare: [{condition: [nested, crossing]}, {condition: english}]
    <<: *better

# The report gives the tokens saved for each of these.
contrasts: [[nested, random], [crossing, random], [nested, english], [crossing, english], [random, english]]
