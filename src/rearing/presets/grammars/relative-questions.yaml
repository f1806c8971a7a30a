# Weighted rules for a small English, whose sentences are copied or turned into questions.
#
# The design is after McCoy, Frank and Linzen (2020). The rules, the weights and the words are our own, and
# model-written. A line is a sentence, then `decl` or `quest`, and then the same sentence or its question.
description: Yes/no questions, where training never shows whether the main auxiliary moves or the first

rules:
  - S -> Subject_s VP_s | Subject_p VP_p
  - Subject_s -> NP_s
  - Subject_p -> NP_p
  - VP_s -> Aux_s Intransitive | Aux_s Transitive Object
  - VP_p -> Aux_p Intransitive | Aux_p Transitive Object
  - Object -> NP_s | NP_p
  - NP_s -> Det Noun_s [0.4] | Det Noun_s PP [0.2] | Det Noun_s Relative_s [0.4]
  - NP_p -> Det Noun_p [0.4] | Det Noun_p PP [0.2] | Det Noun_p Relative_p [0.4]
  - PP -> Preposition Plain
  - Plain -> Det Noun_s | Det Noun_p
  - Relative_s -> Rel Aux_s Intransitive | Rel Aux_s Transitive Plain | Rel Gapped
  - Relative_p -> Rel Aux_p Intransitive | Rel Aux_p Transitive Plain | Rel Gapped
  - Gapped -> Det Noun_s Aux_s Transitive | Det Noun_p Aux_p Transitive
  - Aux_s -> "does" | "doesn't"
  - Aux_p -> "do" | "don't"
  - Det -> 'the' | 'my' | 'your' | 'our'
  - Noun_s -> 'otter' | 'heron' | 'badger' | 'lizard' | 'beetle' | 'pelican' | 'weasel' | 'donkey'
  - Noun_p -> 'otters' | 'herons' | 'badgers' | 'lizards' | 'beetles' | 'pelicans' | 'weasels' | 'donkeys'
  - Intransitive -> 'yawn' | 'sneeze' | 'wander' | 'doze' | 'shiver' | 'blink'
  - Transitive -> 'chase' | 'greet' | 'follow' | 'tickle' | 'trust' | 'avoid'
  - Preposition -> 'near' | 'behind' | 'beside' | 'under'
  - Rel -> 'that' | 'who'

transformations:
  decl: {}
  quest:
    move: / S / VP_* / Aux_*       # the auxiliary of the main clause
    rivals:
      linear: {move: Aux_*}        # the first auxiliary in the string
      last: {move: Aux_*, pick: last}

# The two rules differ only if the subject has a relative clause. Training has such subjects only as `decl`.
sets:
  train: &as-in-training
    sentences: 10000
    mix:
      - {transform: decl}
      - {transform: quest, withhold: Subject_* // Relative_*}
  validation: {sentences: 500}
  familiar: {<<: *as-in-training, sentences: 1000}
  withheld: {sentences: 1000, transform: quest, require: Subject_* // Relative_*}

# Each asks which of two auxiliaries a model expects first. Both have one number, so agreement cannot choose.
pairs:
  # Training decides these, so they show whether a model has learned to front an auxiliary at all.
  taught:
    items: 1000
    transform: quest
    rivals: last
    first_word: true
    require: [Subject_s, Object // Aux_s]
    withhold: Subject_* // Relative_*
  deciding:
    items: 1000
    transform: quest
    rivals: linear
    first_word: true
    require: Subject_* // Relative_* / Aux_*
