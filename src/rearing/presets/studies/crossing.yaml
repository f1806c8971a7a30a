# How many crossing clauses does each of nine models need before it prefers them? About 75 minutes on two cores.
description: >-
  A study of our own. Training sentences have up to eight words, and none of those tells crossing dependencies
  from nested ones. Each condition replaces some by clauses with four noun phrases and three verbs, which do.
  The test sets a crossing clause against its nested twin. The section Accuracy gives each model's least dose.

corpus: {redraw: true}

sweep:
  clauses: [0, 30, 100, 300, 1000, 3000]
  base: [rnn, lstm]

conditions:
  dose-$clauses:
    grammar: cross-serial-one-rel
    languages: "00000"
    doses: {four-np: $clauses}     # so many of the training sentences are drawn as this set's are
    words: {N: 70, VI: 60, VT: 24, VC: 8, ADJ: 12, P: 3, CAUS_ga: 4, CAUS_o: 4, CAUS_ni: 4}
    sentences: {train: 12000, validation: 1000, short: 1000, four-np: 500, rel: 500, medium: 0, long: 0,
                conj1: 0, conj2: 0, nested: 0, case: 120, crossing-plain: 240, crossing-rel: 240,
                crossing-conj1: 0, crossing-conj2: 0, crossing-nested: 0}

models:
  $base: {type: $base, layers: 1, parameters: 20000}
  $base+sup: {type: $base, layers: 1, parameters: 20000, stack: superposition, stack_width: 16}
  $base+nd: {type: $base, layers: 1, parameters: 20000, stack: nondeterministic}
  transformer: {type: transformer, layers: 4, heads: 2, parameters: 20000}
  transformer+sup: {type: transformer, layers: 4, heads: 2, parameters: 20000, stack: superposition,
                    stack_width: 16}
  transformer+nd: {type: transformer, layers: 4, heads: 2, parameters: 20000, stack: nondeterministic}

# Validation has no crossing clause, so it must not decide when training ends. Every fit has the same epochs.
training: {batch_tokens: 768, epochs: 25, decay: linear, keep: last, stop_after: , halve_after: }
tuning: {search: grid, learning_rate: [1e-3, 2e-3, 4e-3, 8e-3, 16e-3, 32e-3, 64e-3], condition: dose-0}
seeds: [1, 2, 3, 4, 5]

questions:
  none:
    ask: With no such clause in training, do the models prefer crossing to nesting?
    condition: dose-0
    model: &all [rnn, rnn+sup, rnn+nd, lstm, lstm+sup, lstm+nd, transformer, transformer+sup, transformer+nd]
    test: crossing-plain
    expect: higher
  hundred: {ask: "Do they after 100 such clauses?", condition: dose-100, model: *all, test: crossing-plain,
            expect: higher}
  dose: {ask: "Do more clauses make them prefer crossing more often?", slope: clauses, scale: log, model: *all,
         test: crossing-plain, expect: higher}
  transfer: {ask: "Does that carry over to clauses with a relative, which they never read?", slope: clauses,
             scale: log, model: *all, test: crossing-rel, expect: higher}
  stacks:
    ask: Over all doses, do models with a stack prefer crossing more often than those without?
    compare: [{model: [rnn+sup, rnn+nd, lstm+sup, lstm+nd, transformer+sup, transformer+nd]},
              {model: [rnn, lstm, transformer]}]
    test: crossing-plain
    expect: higher
    negligible: 0.05
