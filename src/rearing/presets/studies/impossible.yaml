# Are shuffled, reversed and counting languages harder than their controls? Needs data.
#
# After Kallini et al. (2024), who have more languages, 100M words and GPT-2.
# First: rearing data get babylm. Or use any English text, with --set corpus.text=PATH.
description: >-
  The same sentences are put into eight languages that no child learns, or that serve as their controls. Each model is
  tested on held-out sentences of its own language.

corpus:
  text: data:babylm/babylm_10M
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 2000000
  validation_words: 30000
  tokenizer: {vocabulary: 4096, lowercase: true}
  redraw: true

conditions:
  english: []
  shuffled-afresh: [{permute: shuffle, unit: tokens}]
  shuffled: [{permute: fixed-shuffle, unit: tokens}]                # one shuffle for each length
  shuffled-in-fives: [{permute: fixed-shuffle, unit: tokens, window: 5}]
  marked: [{permute: none, unit: tokens, marker: <R>}]              # English, with a marker at a random place
  half-reversed: [{permute: reverse-after-marker, unit: tokens, marker: <R>}]
  reversed: [{permute: reverse, unit: tokens, marker: <R>}]
  no-hop:                                                           # "He clean <S> his very messy shelf."
    - &number {mark: third-person-verb, slot: verb, by: tag, markers: {VBZ: <S>, VBP: <P>}, lemma: true}
  hop: [{<<: *number, after: 4}]                                    # "He clean his very messy shelf <S>."

models:
  gpt: {type: gpt, size: tiny}

seeds: [1, 2, 3]

# Each is about the loss on the validation text.
questions:
  shuffle:
    ask: Is a fixed shuffle harder than English?
    compare: [shuffled, english]
    expect: higher
  local:
    ask: Is it harder than a shuffle within windows of five?
    compare: [shuffled, shuffled-in-fives]
    expect: higher
  afresh:
    ask: Is the loss higher still if each sentence is shuffled afresh?
    compare: [shuffled-afresh, shuffled]
    expect: higher
  half-reversed:
    ask: Is a language that turns round at a marker harder than one that goes on?
    compare: [half-reversed, marked]
    expect: higher
  reversed:
    ask: Is a wholly reversed language harder?
    compare: [reversed, marked]
    expect: higher
  counting:
    ask: Is a marker of number harder four words after its verb than next to it?
    compare: [hop, no-hop]
    expect: higher
