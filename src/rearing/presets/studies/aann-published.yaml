# The per-item scores that Misra and Mahowald (2024) published, through our analysis. Trains nothing.
#
# First: rearing data get aann-scores, and rearing data get aann-stimuli. See docs/aann.md.
description: >-
  These scores keep two slips of the published study. For 95 items the prefix held the answer, and the ANAN and
  NAAN tests subtract the unigram scores of the AANN strings.

models:
  opt: &scores
    type: scores
    id: idx
    columns: "{variant}_score"
    values: mean                   # per token
    base: e
    files:
      - condition: original
        test: aann
        unigram: data:aann-scores/unigrams/babylm.csv
        tables:
          42: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-babylm-1e-3.csv
          211: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-babylm-seed_211-1e-3.csv
          1024: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-babylm-seed_1024-1e-3.csv
      - condition: no-aann
        test: aann
        unigram: data:aann-scores/unigrams/counterfactual-babylm-new_regex_aanns_removal.csv
        tables:
          42: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-1e-3.csv
          211: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_211-1e-3.csv
          1024: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual-babylm-new_regex_aanns_removal-seed_1024-1e-3.csv
      - condition: anan
        test: aann
        unigram: data:aann-scores/unigrams/counterfactual_babylm_anans_new.csv
        tables:
          42: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv
          211: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv
          1024: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv
      - condition: anan
        test: anan
        unigram: data:aann-scores/unigrams/counterfactual_babylm_anans_new.csv
        tables:
          42: data:aann-scores/mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-1e-4.csv
          211: data:aann-scores/mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_211-1e-4.csv
          1024: data:aann-scores/mahowald-anan/smolm-autoreg-bpe-counterfactual_babylm_anans_new-seed_1024-1e-4.csv
      - condition: naan
        test: aann
        unigram: data:aann-scores/unigrams/counterfactual_babylm_naans_new.csv
        tables:
          42: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv
          211: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv
          1024: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv
      - condition: naan
        test: naan
        unigram: data:aann-scores/unigrams/counterfactual_babylm_naans_new.csv
        tables:
          42: data:aann-scores/mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-1e-4.csv
          211: data:aann-scores/mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_211-1e-4.csv
          1024: data:aann-scores/mahowald-naan/smolm-autoreg-bpe-counterfactual_babylm_naans_new-seed_1024-1e-4.csv
      - condition: no-measure
        test: aann
        unigram: data:aann-scores/unigrams/counterfactual_babylm_measure_nps_as_singular_new.csv
        tables:
          42: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-1e-3.csv
          211: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_211-1e-3.csv
          1024: data:aann-scores/mahowald-aann/smolm-autoreg-bpe-counterfactual_babylm_measure_nps_as_singular_new-seed_1024-1e-3.csv
  # Baselines: they have no condition.
  gpt2-xl: {<<: *scores, files: {test: aann, tables: "data:aann-scores/mahowald-aann/gpt2-xl.csv"}}
  llama-2-7b:
    <<: *scores
    files: {test: aann, tables: "data:aann-scores/mahowald-aann/meta-llama_Llama-2-7b-hf.csv"}

tests:
  aann: &aann
    items: data:aann-stimuli/aanns_good.csv
    id: idx
    sentence: sentence
    phrase: construction           # what precedes it in the sentence is the prefix
    good: construction
    order: [dt, adj, numeral, noun]
    corruptions:
      order_swap: {swap: [adj, numeral]}
      no_article: {drop: dt}
      no_modifier: {drop: adj}
      no_numeral: {drop: numeral}
    join:
      ratings: {table: "data:aann-stimuli/mturk_ratings_20231004.csv", on: sentence}
    where:
      answer: {above: 7}           # people rated these above 7 out of 10
    exclude: [396, 1214]           # the paper found these two in BabyLM, which leaves 2,027
    cluster: adj                   # items with one adjective are not independent
    metric: slor
  anan: {<<: *aann, order: [dt, numeral, adj, noun]}
  naan: {<<: *aann, order: [numeral, adj, dt, noun]}

# These files have no random control, so the measure phrases are only among the contrasts. Nor do they have the
# experiment on variability, or the no-AANN model's scores on the other orders.
# The published files have no random control and no scores for variability, so those questions are only in `aann`.
questions:
  reading-helps:
    ask: Do AANNs in training help?
    compare: [original, no-aann]
    test: aann
    expect: higher
  above-chance:
    ask: Is a model that never read an AANN above chance on them?
    condition: no-aann
    test: aann
    against: chance
    expect: higher
  trained-orders:
    ask: Is it better on AANNs than the models that read another order are on theirs?
    weights:
      - {condition: no-aann, test: aann, weight: 1}
      - {condition: anan, test: anan, weight: -0.5}
      - {condition: naan, test: naan, weight: -0.5}
    expect: higher

contrasts:
  - [original, no-aann]
  - [original, no-measure]
  - [no-aann, no-measure]
