# Does a masked model's agreement follow a verb form's count? Needs data.
#
# After Wei, Garrette, Linzen and Pavlick (2021), who train BERT, and set the counts of both forms of sixty verbs.
# The items are model-written. Read them with: rearing items verb-cloze
# First: rearing data get babylm. Or use any English text, with --set corpus.text=PATH.
description: >-
  Ten singular verb forms, such as "knows", are each thinned to a set count, and their plurals are left as they are.
  A model that has a rule of agreement needs only to have met a form. One that goes by counts needs to have met it often.

corpus:
  text: data:babylm/babylm_10M
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 3500000
  validation_words: 30000
  tokenizer:
    vocabulary: 4096
    lowercase: true
    tokens: &forms [says, comes, knows, seems, makes, looks, goes, wants, takes, thinks]    # one token each
  redraw: true

sweep: {count: [1, 10, 100]}

conditions:
  count-$count: [{remove: third-person-verb, per: verb, fillers: *forms, leave: $count}]

models:
  gpt: {type: gpt, size: tiny, objective: masked}

seeds: [1, 2, 3]

tests:
  agreement: {items: verb-cloze, groups: number}    # The old man knows/know the way.

# Half of the subjects are singular, so a mere liking for one form cancels out of the first two questions.
questions:
  agrees:
    ask: Does a model that met each form 100 times make the verb agree?
    condition: count-100
    outcome: margin
    against: zero
    expect: higher
  agreement: &slope
    ask: Does it heed the subject's number more, the more often it met the form?
    slope: count
    scale: log
    outcome: margin
    expect: higher
  right-form:
    <<: *slope
    ask: Is the singular preferred more where it is right, the more often it was met?
    where: {number: singular}
  wrong-form:
    <<: *slope
    ask: Does a commoner singular also draw the model away from a plural that is right?
    where: {number: plural}
    expect: lower
