# A model that has read English is taught an invented verb, "pilked", in one dative. Needs data.
#
# After Misra and Kim (2024). They teach the verb from one sentence at a time, and vary its arguments. Here each
# seed draws 24 sentences, and two controls meet the same words in neither dative. All are model-written.
# First: rearing data get babylm. Or give any English text, with --set corpus.text=PATH.
description: Does a verb that was taught in one dative spread to the other?

corpus:
  text: data:babylm/babylm_10M
  split_sentences: true            # BabyLM's lines are not sentences
  train_words: 8000000
  validation_words: 30000
  tokenizer: {vocabulary: 4096, lowercase: true}
  redraw: true                     # each seed draws its own English and its own teaching sentences

conditions:                        # the first phase is the same in all four, so it is trained once for each seed
  double-object:
    phases:
      - &english {epochs: 1}
      - &taught
        examples: new-verb-double-object
        count: 24
        new_words: [pilked]
        learns: new_words          # only the verb's embeddings change
        epochs: 40
        training: {learning_rate: 0.1}   # by the loss on further sentences of the same templates
  prepositional: {phases: [*english, {<<: *taught, examples: new-verb-prepositional}]}
  no-object: {phases: [*english, {<<: *taught, examples: new-verb-intransitive}]}
  one-object: {phases: [*english, {<<: *taught, examples: new-verb-transitive}]}

models: {gpt: {type: gpt, size: tiny}}
seeds: [1, 2, 3, 4, 5, 6]

tests:                             # the log-probability of what follows the verb, with nouns that were not taught
  in-double-object: {items: new-verb, variants: double_object}
  in-prepositional: {items: new-verb, variants: prepositional}

questions:
  taught:
    ask: Does the verb prefer the dative that it was taught in?
    weights:
      - {condition: double-object, test: in-double-object, weight: 1}
      - {condition: double-object, test: in-prepositional, weight: -1}
      - {condition: prepositional, test: in-double-object, weight: -1}
      - {condition: prepositional, test: in-prepositional, weight: 1}
    expect: higher
  to-prepositional:
    ask: Does the double object make the prepositional dative likelier than a use with no object does?
    compare: [double-object, no-object]
    test: in-prepositional
    expect: higher
  to-double-object:
    ask: Does the prepositional dative make the double object likelier than a use with no object does?
    compare: [prepositional, no-object]
    test: in-double-object
    expect: higher
  beyond-transitive:
    ask: Do the datives help each other more than a plain object does?
    weights:
      - {condition: double-object, test: in-prepositional, weight: 0.5}
      - {condition: prepositional, test: in-double-object, weight: 0.5}
      - {condition: one-object, test: [in-prepositional, in-double-object], weight: -1}
    expect: higher
