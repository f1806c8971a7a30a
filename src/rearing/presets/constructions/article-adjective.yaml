# An indefinite article before an adjective, as in "a beautiful".
#
# With `article-numeral`, one of the two frequencies that Misra & Mahowald (2024) balance.
name: article-adjective
description: An indefinite article straight before an adjective, as in "a beautiful"

classes:
  article: {word: [a, an, another]}
  adjective: {tag: [JJ, JJR, JJS]}

pattern:
  - article: article
  - adjective: adjective

filter: article

examples:
  positive:
    - It was [article a] [adjective beautiful] day.
    - We need [article an] [adjective older] map.
  negative:
    - It was the beautiful day.
    - It was a very beautiful day.
    - It costs a hundred pounds.
