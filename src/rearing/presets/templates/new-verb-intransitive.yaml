# The invented verb "pilked" with no object, as in "He pilked near a ring before the boy." Model-written.
#
# The four files whose names start with new-verb have the same words. The items new-verb have other nouns.
templates:
  - "{Subject} pilked near {theme} before {recipient}."

words:
  subject: [he, she, they, we, the king, the lady, my father, her sister]
  recipient: [him, her, them, the boy, the doctor, the queen, his mother, the old man]
  theme: [a ring, a book, the money, some bread, a letter, the key, a flower, some water]
