# The typological-alignment paper's 32 languages and nine models, smaller: about two hours on two cores.
description: >-
  After "Typological Alignment of Stack-Based Language Models on Mildly Context-Sensitive Artificial
  Languages", with fewer words, sentences, layers and parameters. A model is aligned if its loss falls as an
  order gets commoner. Two questions compare such slopes, where the paper compares correlations.
corpus:
  grammar: cross-serial-one-rel
  languages: all
  words: {N: 70, VI: 60, VT: 24, VC: 8, ADJ: 12, P: 3, CAUS_ga: 4, CAUS_o: 4, CAUS_ni: 4}
  sentences: {train: 8000, validation: 1000, short: 1500, medium: 1000, long: 500, rel: 500, conj1: 500,
              conj2: 500, nested: 500, case: 120, crossing-plain: 120, crossing-rel: 120,
              crossing-conj1: 0, crossing-conj2: 0, crossing-nested: 0}
  redraw: true
sweep: {base: [rnn, lstm]}
models:
  $base: {type: $base, layers: 1, parameters: 20000}
  $base+sup: {type: $base, layers: 1, parameters: 20000, stack: superposition, stack_width: 16}
  $base+nd: {type: $base, layers: 1, parameters: 20000, stack: nondeterministic}
  transformer: {type: transformer, layers: 4, heads: 2, parameters: 20000}
  transformer+sup: {type: transformer, layers: 4, heads: 2, parameters: 20000, stack: superposition,
                    stack_width: 16}
  transformer+nd: {type: transformer, layers: 4, heads: 2, parameters: 20000, stack: nondeterministic}
# Trials and fits alike go on until the validation loss has not improved for three epochs.
training: {batch_tokens: 768}
# An order of middling frequency. Tuning in a common one could itself make the common orders look easier.
tuning: {search: grid, learning_rate: [1e-3, 2e-3, 4e-3, 8e-3, 0.016, 0.032, 0.064, 0.128], condition: "11101"}
seeds: [1, 2, 3]
contrasts: [[$base+sup, $base], [$base+nd, $base],
            [transformer+sup, transformer], [transformer+nd, transformer]]
analysis: {alignment: frequency, within: base_order, regression: default}
questions:  # 0.05 nats a token is 5% of perplexity. On short sentences, all models are that near the floor.
  stack-short: {ask: "Does a superposition stack help the RNN on sentences as short as those it trained on?",
                compare: [rnn+sup, rnn], test: short, expect: lower, negligible: 0.005}
  stack-longer: {ask: "Does it help the RNN on longer sentences?",
                 compare: [rnn+sup, rnn], test: [medium, long], expect: lower, negligible: 0.05}
  stack-crossing: {ask: "Does it help the RNN on the cross-serial sets?", compare: [rnn+sup, rnn],
                   test: &crossing [rel, conj1, conj2, nested], expect: lower, negligible: 0.05}
  nondeterministic:
    ask: Do nondeterministic stacks help on the cross-serial sets? The paper finds no notable gain.
    compare: [{model: [rnn+nd, lstm+nd, transformer+nd]}, {model: [rnn, lstm, transformer]}]
    test: *crossing
    expect: lower
    negligible: 0.05
  aligned:  # The next two can get a yes even if no model is aligned at all.
    ask: On the cross-serial sets, are recurrent models with a superposition stack aligned with typology?
    model: [rnn+sup, lstm+sup]
    test: *crossing
    slope: frequency
    scale: log
    expect: lower
  unfamiliar:
    ask: Are the models more aligned with typology on the cross-serial sets than on short sentences?
    compare: [{test: *crossing}, {test: short}]
    model: [rnn, rnn+sup, rnn+nd, lstm, lstm+sup, lstm+nd, transformer, transformer+sup, transformer+nd]
    slope: frequency
    scale: log
    expect: lower
  transformers:
    ask: On those sets, are recurrent models with a superposition stack more aligned than stack Transformers?
    compare: [{model: [rnn+sup, lstm+sup]}, {model: [transformer+sup, transformer+nd]}]
    test: *crossing
    slope: frequency
    scale: log
    expect: lower
