# An indefinite article with a plural noun, as in "a few days".
#
# The rule of Misra & Mahowald (2024), in spaCy's English labels: a plural noun with an indefinite article as its
# determiner, or as the quantifier modifier of its numeric modifier. Most AANNs fit it too.
name: a-few
description: An indefinite article with a plural noun, as in "a few days" or "a dozen eggs"

classes:
  article: {word: [a, an, another]}
  plural: {tag: [NNS, NNPS]}
  # The rest serve the filter.
  mark: {regex: '[\W_]'}
  unmarked: {not: mark}
  like-plural:
    - regex: '\w+[^\Wsui]s'
    - word: [people, men, women, children, feet, teeth]
  number-word:
    - word: [two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen, fifteen,
             sixteen, seventeen, eighteen, nineteen, twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety,
             hundred, thousand, million, billion, trillion, dozen]
    - regex: '\d+'

tree:
  - noun: plural
    article: {is: article, dep: det, child_of: noun}
  - noun: plural
    numeral: {dep: nummod, child_of: noun}
    article: {is: article, dep: quantmod, child_of: numeral}

filter: article mark* (unmarked mark*){0,4} like-plural | article any* number-word

examples:
  positive:
    - We stayed [article a] few [noun days].
    - She bought [article a] dozen [noun eggs].
    - It costs [article a] few hundred [noun dollars].
  negative:
    - We stayed the first few days.
    - She bought a box of eggs.
    - A dog barks.
