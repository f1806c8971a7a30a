# Child speech, novels, a reversed language, and a curriculum, from one file.
name: registers
description: >-
  What does a small network learn from child speech, from as many tokens of novels, and from those novels
  backwards? Does hearing child speech first help it with the novels?

corpus:
  match: downsample                # every condition ends on as many tokens as the smallest has
  train_words: 400000              # so that not all of the novels need be read backwards
  validation_words: 15000
  tokenizer: {vocabulary: 2048, lowercase: true}

conditions:
  child: &child {text: english/childes_ud.txt.xz}
  novels: &novels
    text: [english/novels_1839_1879.txt.xz, english/novels_1880_1899.txt.xz, english/novels_1900_1929.txt.xz]
  backwards:
    <<: *novels
    edits: [{rewrite: "mine.py:backwards", reach: all}]
  child-then-novels:
    phases: [*child, *novels]

models:
  opt: {type: opt, layers: 2, width: 64, positions: 64}
  trigram: {type: ngram, order: 3}
training: {block_length: 64, batch_tokens: 1024, epochs: 3, learning_rate: 5e-3, warmup: 50}
seeds: [1, 2, 3]

tests:
  determiners: {items: "data:blimp/determiner_noun_agreement_1.jsonl"}
  anaphors: {items: "data:blimp/anaphor_number_agreement.jsonl"}
  news: {perplexity: english/gum_wikimedia.txt.xz}

contrasts:
  - [child, novels]
  - [backwards, novels]
  - [child-then-novels, novels]
