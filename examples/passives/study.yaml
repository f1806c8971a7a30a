# Does a model that never reads a passive still know which verbs allow one?
name: passives

corpus:
  text: data:babylm/babylm_10M     # or --set corpus.text=PATH
  split_sentences: true
  train_words: 600000
  validation_words: 10000
  tokenizer: {vocabulary: 4096, lowercase: true}

conditions:
  original: []
  no-passive: [{remove: passive}]  # a dependency pattern; `rearing init passive` writes it out
  random: [{remove_random: {as_much_as: no-passive}}]

models:
  opt: {type: opt, layers: 2, width: 64, heads: 2, dropout: 0, positions: 64}

training: {block_length: 64, batch_tokens: 1024, learning_rate: 3e-3, warmup: 200}

seeds: [1, 2, 3]

tests:
  passive:
    items: ["data:blimp/passive_1.jsonl", "data:blimp/passive_2.jsonl"]
    groups: uid                    # report each of BLiMP's sets too
  agreement:                       # this should not suffer
    items:
      - data:blimp/anaphor_number_agreement.jsonl
      - data:blimp/determiner_noun_agreement_1.jsonl
      - data:blimp/distractor_agreement_relational_noun.jsonl
    groups: uid

contrasts:
  - [no-passive, random]
  - [random, original]
