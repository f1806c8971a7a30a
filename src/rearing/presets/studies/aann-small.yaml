# The first experiment of the Missing AANNs, at a size for two cores. Needs data.
#
# After Misra and Mahowald (2024). An AANN is a phrase such as "a beautiful five days".
# First: rearing data get babylm, then aann-stimuli and aann-sentences. Or give paths of your own with --set.
description: >-
  A demonstration, not a replication: a very small model, trained for one pass over a sample of the text.

corpus:
  text: data:babylm/babylm_10M     # --set corpus.text=PATH
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 2000000             # a seeded sample; remove this line to train on all of the text
  validation_words: 30000          # held out before any edit
  tokenizer: {vocabulary: 4096, lowercase: true}

# Every condition ends with the same number of tokens as the original.
conditions:
  original: []
  no-aann:
    - remove: aann                 # a preset; or the path of a construction file of your own
  enriched:
    - inject: data:aann-sentences/aann_sentences.txt  # --set conditions.enriched.0.inject=PATH
      column: full_sentence        # where the sentences are, if the file is a table
      times: 4

models:
  opt: {type: opt, layers: 2, width: 64, heads: 2, dropout: 0, positions: 64}

training:
  block_length: 64
  batch_tokens: 1024
  epochs: 1
  learning_rate: 3e-3
  warmup: 200                      # updates; after them the rate falls linearly to zero

seeds: [1, 2, 3]

tests:
  aann:
    items: data:aann-stimuli/aann_corruption.csv  # --set tests.aann.items=PATH
    id: idx
    good: construction
    bad: [order_swap, no_article, no_modifier, no_numeral]
    sentence: sentence             # prefixes come from here, as some published ones hold the answer
    join:
      slots:
        table: data:aann-stimuli/aanns_good.csv  # --set tests.aann.join.slots.table=PATH
        on: idx
      ratings:
        table: data:aann-stimuli/mturk_ratings_20231004.csv  # --set tests.aann.join.ratings.table=PATH
        on: sentence
    where:
      answer: {above: 7}           # people rated these above 7 out of 10
    exclude: [396, 1214]           # the paper found these two in BabyLM, which leaves 2,027
    cluster: adj                   # items with one adjective are not independent
    search: phrase                 # set an item aside if its phrase is in any training text
    metric: slor

contrasts:
  - [original, no-aann]
  - [enriched, original]
