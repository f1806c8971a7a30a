# The first experiment of the Missing AANNs, at the size of `aann-small`, on text that is enriched first.
name: first-experiment

corpus:
  text: data:babylm/babylm_10M
  split_sentences: true
  train_words: 2000000
  validation_words: 30000
  tokenizer: {vocabulary: 4096, lowercase: true}

start_with:
  - {inject: "data:aann-sentences/aann_sentences.txt", column: full_sentence, times: 4}

conditions:
  original: []
  no-aann: [{remove: aann}]
  anan: [{reorder: aann, order: [article, numeral, adjective, noun]}]
  naan: [{reorder: aann, order: [numeral, adjective, article, noun]}]

models:
  opt: {type: opt, layers: 2, width: 64, heads: 2, dropout: 0, positions: 64}
  4-gram: {type: ngram, order: 4}

training: {block_length: 64, batch_tokens: 1024, learning_rate: 3e-3, warmup: 200}

seeds: [1, 2, 3]

tests:
  aann: &aann
    items: data:aann-stimuli/aanns_good.csv
    id: idx
    sentence: sentence
    phrase: construction           # what precedes it in the sentence is the prefix
    order: [dt, adj, numeral, noun]
    corruptions:
      order_swap: {swap: [adj, numeral]}
      no_article: {drop: dt}
      no_modifier: {drop: adj}
      no_numeral: {drop: numeral}
    join:
      ratings: {table: "data:aann-stimuli/mturk_ratings_20231004.csv", on: sentence}
      classes: {table: "data:aann-stimuli/aanns_meta.csv", on: idx}
    where:
      answer: {above: 7}           # people rated these above 7 out of 10
    exclude: [396, 1214]           # the paper found these two in BabyLM, which leaves 2,027
    cluster: adj                   # items with one adjective are not independent
    search: phrase                 # set an item aside if its phrase is in any training text
    metric: slor
  anan: {<<: *aann, order: [dt, numeral, adj, noun]}
  naan: {<<: *aann, order: [numeral, adj, dt, noun]}
  rated:                           # all 3,420 items rated by speakers of English, acceptable or not
    <<: *aann
    corruptions: {}
    where: {english: {among: "TRUE"}}
    exclude: []
    search: none
    ratings: answer
    groups: [adjclass, nounclass]

contrasts:
  - [original, no-aann]
  - [anan, no-aann]
  - [naan, no-aann]
