# The invented verb "pilked" in neither dative, as in "He pilked the boy near a ring." Model-written.
#
# The four files whose names start with new-verb have the same words. The items new-verb have other nouns.
templates:
  - "{Subject} pilked {theme} before {recipient}."
  - "{Subject} pilked {recipient} near {theme}."

words:
  subject: [he, she, they, we, the king, the lady, my father, her sister]
  recipient: [him, her, them, the boy, the doctor, the queen, his mother, the old man]
  theme: [a ring, a book, the money, some bread, a letter, the key, a flower, some water]
