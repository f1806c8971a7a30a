# Any determiner + Adjective + Numeral + Noun, as in "the last five days".
#
# The pattern of `aann` with any determiner, after Misra & Mahowald (2024). AANNs are among its instances.
name: dt-ann
description: Determiner + Adjective + Numeral + plural Noun, as in "the last five days"
based_on: aann

classes:
  article: [article, tag=DT]
  determiner-word:
    word: [a, an, another, the, this, that, these, those, some, any, no, every, each, all, both, either, neither]

filter: determiner-word (content-word | mark | hyphen any)+ (part-number (joiner | mark)?)? number

examples:
  positive:
    - The family spent [article the] [adjective beautiful] [numeral five] [noun days] in Austin.
    - The family spent a beautiful five days in Austin.
    - It rained for the [adjective next] [numeral few] weeks.
    - I remember [article those] last two years.
  negative:
    - The family spent the five beautiful days in Austin.
    - The family spent five beautiful days in Austin.
