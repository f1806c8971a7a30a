# An indefinite article before a numeral, as in "a hundred".
#
# With `article-adjective`, one of the two frequencies that Misra & Mahowald (2024) balance.
name: article-numeral
description: An indefinite article straight before a numeral, as in "a hundred"

classes:
  article: {word: [a, an, another]}

pattern:
  - article: article
  - numeral: tag=CD

filter: article

examples:
  positive:
    - It costs [article a] [numeral hundred] pounds.
    - We waited [article another] [numeral ten] minutes.
  negative:
    - It costs the hundred pounds.
    - It was a beautiful five days.
