# The "big mess" construction: a degree word and an adjective before the article.
name: big-mess

classes:
  degree: {word: [too, so, as, how, that, this]}
  adjective: {tag: [JJ, VBN, VBG, RB]}
  article: {word: [a, an]}

pattern:
  - degree: degree
  - adjective: word=very? adjective
  - word=of?
  - article: article

filter: degree word=very? any word=of? article

examples:
  positive:
    - It was [degree too] [adjective big] [article a] house for us.
    - I never saw so strange an animal.
    - How long a journey is it?
  negative:
    - It was a very big house.
    - He gave that boy a book.
