# Does a model learn a dependency that was filtered out of its text? Needs data.
#
# After Patil et al. (2024), who have more filters, all of BLiMP, more text and larger models.
# First: rearing data get babylm, then blimp. Or use any English text, with --set corpus.text=PATH.
description: >-
  Each corpus lacks the sentences with one construction, as far as a parser finds them, and all are cut to one size.
  The heat map of contrasts shows what each filter costs on each of six sets of BLiMP.

corpus:
  text: data:babylm/babylm_10M
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 3000000
  validation_words: 30000
  tokenizer: {vocabulary: 4096, lowercase: true}
  match: downsample                # all are cut to the smallest, with no copies
  redraw: true

sweep: {filter: [determiner-noun, reflexive, passive, agreement-across-phrase, npi]}

conditions:
  full: []
  no-$filter: [{remove: $filter}]

models:
  gpt: {type: gpt, size: tiny}

seeds: [1, 2, 3]

tests:
  determiners: {items: "data:blimp/determiner_noun_agreement_1.jsonl"}
  reflexives: {items: "data:blimp/anaphor_number_agreement.jsonl"}
  passives-1: {items: "data:blimp/passive_1.jsonl"}
  passives-2: {items: "data:blimp/passive_2.jsonl"}
  distractors: {items: "data:blimp/distractor_agreement_relational_noun.jsonl"}
  polarity: {items: "data:blimp/npi_present_1.jsonl"}

# So small a model is below chance on the last two sets even with the full text. They are in the heat map, and in no question.
questions:
  accuracy:
    ask: Does a filter lower accuracy on the test that it aims at?
    weights: &own-tests            # the mean over four tests of the difference from the full text
      - {condition: no-determiner-noun, test: determiners, weight: 0.25}
      - {condition: no-reflexive, test: reflexives, weight: 0.25}
      - {condition: no-passive, test: &passives [passives-1, passives-2], weight: 0.5}
      - {condition: full, test: [determiners, reflexives, passives-1, passives-2], weight: -1}
    against: zero
    expect: lower
  margin: {ask: "Does it lower the margin there?", weights: *own-tests, outcome: margin, against: zero, expect: lower}
  determiners: {ask: "Is agreement with a demonstrative learned without one?", condition: no-determiner-noun,
                test: determiners, against: chance, expect: higher}
  reflexives: {ask: "Is the agreement of a reflexive learned without one?", condition: no-reflexive,
               test: reflexives, against: chance, expect: higher}
  passives: {ask: "Is the passive learned without one?", condition: no-passive, test: *passives, against: chance, expect: higher}

contrasts: [[no-$filter, full]]
