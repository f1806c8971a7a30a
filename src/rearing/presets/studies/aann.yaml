# The Missing AANNs at full size: three experiments, 69 fits of a 97M model. Needs data and GPUs.
#
# After Misra and Mahowald (2024). An AANN is a phrase such as "a beautiful five days".
# First: rearing data get babylm, and rearing data get aann-stimuli. See docs/aann.md.

corpus:
  text: data:babylm/babylm_100M    # or --set corpus.text=PATH --set corpus.validation=
  validation: data:babylm/babylm_dev
  split_sentences: true
  tokenizer: {vocabulary: 16384, lowercase: true}  # as in the paper: add per_condition: true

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
  opt: {type: opt, layers: 12, width: 768, heads: 12, positions: 256}
  4-gram: {type: ngram, order: 4}
  # Used if they are on this machine already. They have no unigram model, so their metric is `mean`.
  gpt2-xl: {type: pretrained, name: openai-community/gpt2-xl, optional: true}
  llama-2-7b: {type: pretrained, name: meta-llama/Llama-2-7b-hf, optional: true}

training:
  block_length: 256
  batch_tokens: 8192               # 32 blocks
  epochs: 20
  warmup: 32000

tuning:
  search: grid
  learning_rate: [1e-4, 3e-4, 1e-3, 3e-3]
  condition: original              # as in the paper: remove this line, to tune on each condition

seeds: [42, 211, 1024]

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

questions:
  reading-helps:
    ask: Do AANNs in training help?
    compare: [original, no-aann]
    model: opt
    test: aann
    expect: higher
  above-chance:
    ask: Is a model that never read an AANN above chance on them?
    condition: no-aann
    model: opt
    test: aann
    against: chance
    expect: higher
  other-orders:
    ask: Is it better on AANNs than on the two orders that English lacks?
    compare: [{test: aann}, {test: [anan, naan]}]
    condition: no-aann
    model: opt
    expect: higher
  trained-orders:
    ask: Is it better on AANNs than the models that read another order are on theirs?
    weights:
      - {condition: no-aann, test: aann, weight: 1}
      - {condition: anan, test: anan, weight: -0.5}
      - {condition: naan, test: naan, weight: -0.5}
    model: opt
    expect: higher
  # As in the paper, one random control removes as much text as the largest of these four.
  dt-ann: &related
    ask: Do phrases such as "the beautiful five days" matter more than random text?
    compare: [no-dt-ann, random]
    model: opt
    test: aann
    outcome: score
    expect: lower
  a-few:
    <<: *related
    ask: Do phrases such as "a few days" matter more than random text?
    compare: [no-a-few, random]
  measure-phrases:
    <<: *related
    ask: Do measure phrases that are treated as singular matter more than random text?
    compare: [no-measure, random]
  balancing:
    <<: *related
    ask: Does it matter more than random text that adjectives follow an article more often than numerals do?
    compare: [balanced, random]
  variability:
    ask: Do AANNs with more varied words teach more?
    compare: [high-all, low-all]
    model: opt
    test: aann
    outcome: score
    expect: higher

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
    stray ANANs:
      test: anan
      show: accuracy
      lines: original
      rows: {reordered: {12%: some-anan, all: anan}}
    stray NAANs:
      test: naan
      show: accuracy
      lines: original
      rows: {reordered: {12%: some-naan, all: naan}}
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
