# How much exposure makes a filler raise the expectation of a gap? Needs data.
#
# After the 2 x 2 of Wilcox et al. (2018), who tested large models and did not edit their text.
# Read the items with: rearing items filler-gap
# First: rearing data get babylm. Or use any English text, with --set corpus.text=PATH.
description: >-
  The text loses its sentences with a filler and a gap, as far as a parser finds them, and gains a dose of embedded
  questions such as "She asked what the king took from the table". One condition keeps the natural sentences.
  The injected sentences and the test items are model-written.

corpus:
  text: data:babylm/babylm_10M
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 3000000
  validation_words: 30000
  tokenizer: {vocabulary: 4096, lowercase: true}
  match: downsample                # so much is removed that a refill would repeat much of the text
  redraw: true

sweep: {dose: [0, 100, 1000, 10000]}

conditions:
  natural: []
  dose-$dose: [{remove: filler-gap}, {inject: filler-gap, count: $dose}]    # each dose holds the smaller ones

models:
  gpt: {type: gpt, size: tiny}

seeds: [1, 2, 3]

tests:
  gaps: {items: filler-gap, groups: verb_injected}    # I know what/that the man found (the letter) in the garden.

questions:
  dose: &dose
    ask: Do more sentences with a gap make a filler raise the expectation of one?
    slope: dose
    scale: log
    test: gaps:licensing
    # The bits that "what" saves on the words after a gap, less those that it saves on the same words after an object.
    formula: &licensing (end[that, gap] - end[what, gap]) - (end[that, nogap] - end[what, nogap])
    expect: higher
  other-verbs:
    <<: *dose
    ask: Does that spread to verbs that no injected sentence has?
    where: {verb_injected: "no"}
  natural:
    ask: Do the text's own sentences with a gap teach it?
    compare: [natural, dose-0]
    test: gaps:licensing
    formula: *licensing
    expect: higher
  filled-gap:
    <<: *dose
    ask: Do more sentences with a gap make an object after a filler more surprising?
    test: gaps:filled-gap
    formula: object[what, nogap] - object[that, nogap]
