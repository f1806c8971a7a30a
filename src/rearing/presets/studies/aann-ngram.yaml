# Every condition of the Missing AANNs with a 4-gram, which needs no GPU. Needs data.
#
# After Misra and Mahowald (2024). An AANN is a phrase such as "a beautiful five days".
# First: rearing data get babylm, and rearing data get aann-stimuli. See docs/aann.md.

corpus:
  text: data:babylm/babylm_100M    # or --set corpus.text=PATH --set corpus.validation=
  validation: data:babylm/babylm_dev
  split_sentences: true
  tokenizer: {vocabulary: 16384, lowercase: true}

# Every condition ends with the same number of tokens, and is named after what the model sees.
sweep:
  half: [low, high]
  slot: [adjective, numeral, noun]

conditions:
  # Experiment 1: no AANNs, or the same words in an order that English lacks.
  original: []
  no-aann: [{remove: aann}]
  anan: [{reorder: aann, order: [article, numeral, adjective, noun]}]
  naan: [{reorder: aann, order: [numeral, adjective, article, noun]}]
  # Would as few instances as the detector may have missed teach an order? The paper reorders 300, or 12%.
  some-anan: [{reorder: aann, order: [article, numeral, adjective, noun], share: 0.12}]
  some-naan: [{reorder: aann, order: [numeral, adjective, article, noun], share: 0.12}]

  # Experiment 2: related phenomena go too.
  no-dt-ann: [{remove: [aann, dt-ann]}]
  no-a-few: [{remove: [aann, a-few]}]
  no-measure: [{remove: [aann, a-few, measure-singular]}]
  balanced:
    - remove: aann
    - {balance: article-adjective, against: article-numeral, slots: [adjective, numeral]}
  random: [{remove: aann}, {remove_random: {as_much_as: balanced}}]
  # The same, with the AANNs kept.
  aann-no-dt-ann: [{remove: dt-ann, sparing: aann}]
  aann-no-a-few: [{remove: a-few, sparing: aann}]
  aann-no-measure: [{remove: [a-few, measure-singular], sparing: aann}]
  aann-random: [{remove_random: {as_much_as: balanced}}]

  # Experiment 3: the half of the AANNs with the less or the more varied words.
  $half-all: [{keep: aann, variability: $half, slots: [adjective, numeral, noun]}]
  $half-$slot: [{keep: aann, variability: $half, slots: $slot}]

models:
  4-gram: {type: ngram, order: 4}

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
  - [no-aann, anan]
  - [no-aann, naan]
  - [no-aann, no-dt-ann]
  - [no-aann, no-a-few]
  - [no-aann, no-measure]
  - [no-aann, balanced]
  - [no-aann, random]
  - [high-all, low-all]
  - [high-$slot, low-$slot]

analysis:
  figures:
    related phenomena:
      test: aann
      lines: [original, no-aann]
      rows:
        DT-ANN: {AANNs removed: no-dt-ann, AANNs seen: aann-no-dt-ann}
        a few NOUNs: {AANNs removed: no-a-few, AANNs seen: aann-no-a-few}
        measure phrases: {AANNs removed: no-measure, AANNs seen: aann-no-measure}
        balancing: {AANNs removed: balanced}
        random: {AANNs removed: random, AANNs seen: aann-random}
    variability:
      test: aann
      lines: [original, no-aann]
      rows:
        all slots: {low: low-all, high: high-all}
        adjective: {low: low-adjective, high: high-adjective}
        numeral: {low: low-numeral, high: high-numeral}
        noun: {low: low-noun, high: high-noun}
