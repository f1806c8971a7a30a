# What a size of gpt learns in one pass. Its text and tests are not in this repository: see benchmarks/README.md.
corpus:
  text: ../../../shared/data/english
  train_words: 2000000
  validation_words: 50000
  tokenizer: {vocabulary: 4096, lowercase: true}

models:
  gpt: {type: gpt, size: tiny}

seeds: [1]

tests:
  anaphor_number_agreement: {items: ../../../shared/data/blimp/anaphor_number_agreement.jsonl}
  determiner_noun_agreement_1: {items: ../../../shared/data/blimp/determiner_noun_agreement_1.jsonl}
  distractor_agreement_relational_noun: {items: ../../../shared/data/blimp/distractor_agreement_relational_noun.jsonl}
  npi_present_1: {items: ../../../shared/data/blimp/npi_present_1.jsonl}
  passive_1: {items: ../../../shared/data/blimp/passive_1.jsonl}
  passive_2: {items: ../../../shared/data/blimp/passive_2.jsonl}
