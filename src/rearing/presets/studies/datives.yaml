# Does the preference for short before long survive without datives, and in a long-first language? Needs data.
#
# After Yao, Misra, Weissweiler and Mahowald (2025), who have 100M words, test on real datives, and also study animacy.
# The items are model-written. Read them with: rearing items datives
# First: rearing data get babylm. Or use any English text, with --set corpus.text=PATH.
description: >-
  Speakers prefer "gave a ring to the old man" to "gave the old man a ring" the more, the longer the recipient is against
  the theme. Models read English, English without datives, and that text with every head's dependents ordered by length.

corpus:
  text: data:babylm/babylm_10M
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 2000000
  validation_words: 30000
  tokenizer: {vocabulary: 4096, lowercase: true}
  match: downsample
  redraw: true

conditions:
  english: []
  no-datives: [&remove {remove: [double-object, prepositional-dative]}]
  # The two orders of the test are its whole point, so these edits leave it alone.
  short-first: [*remove, {linearize: shortest-first, reach: [train, validation]}]
  long-first: [*remove, {linearize: longest-first, reach: [train, validation]}]

models:
  gpt: {type: gpt, size: tiny}

seeds: [1, 2, 3, 4]

tests:
  datives: {items: datives}        # above zero, the double object is preferred

# Each is about one slope: of that preference, on the log of the recipient's length less that of the theme's.
# Short before long makes the slope negative.
questions:
  english: &slope
    ask: Does a model that read English put short before long?
    condition: english
    regress: length_difference
    holding: [recipient_pronoun, theme_pronoun]
    expect: lower
  without:
    <<: *slope
    ask: Does it still, if it never read a dative?
    condition: no-datives
  weaker: &difference
    ask: Is the preference weaker without datives?
    compare: [no-datives, english]
    regress: length_difference
    holding: [recipient_pronoun, theme_pronoun]
    expect: higher
  long-first:
    <<: *difference
    ask: Is it weaker in a long-first language than in a short-first one?
    compare: [long-first, short-first]
