# A measure phrase with a singular verb, as in "five miles is far".
#
# The rule of Misra & Mahowald (2024), in spaCy's English labels: a plural noun that has a numeric modifier, and is
# the subject of a word whose morphology is singular.
name: measure-singular
description: A plural measure phrase with a singular verb, as in "five miles is a long way"

classes:
  plural: {tag: [NNS, NNPS]}
  singular: {morph: Number=Sing}
  number-word:
    - word: [two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen, fifteen,
             sixteen, seventeen, eighteen, nineteen, twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety,
             hundred, thousand, million, billion, trillion, dozen]
    - regex: '\d+'

tree:
  noun: {is: plural, dep: nsubj}
  numeral: {dep: nummod, child_of: noun}
  verb: {is: singular, head_of: noun}

filter: number-word | word=few

examples:
  positive:
    - "[numeral Five] [noun miles] [verb is] a long way to walk."
    - I think that 20 dollars seems fair.
  negative:
    - Five dogs are in the garden.
    - One mile is a long way to walk.
    - He walks five miles.
