# The double object against the prepositional dative, by the lengths of recipient and theme. Model-written.
#
# Neither variant is the right one, so an item has a preference: above zero, for the double object.
# The two variants have the same words, but for "to".
count: 2000
variants: [double_object, prepositional]
cluster: verb

templates:
  - double_object: "{Subject} {verb.past} {recipient} {theme}."
    prepositional: "{Subject} {verb.past} {theme} to {recipient}."

numbers:
  recipient_length: words(recipient)
  theme_length: words(theme)
  # Above zero, the recipient is the longer. A model that puts short before long has a slope below zero.
  length_difference: log(recipient_length) - log(theme_length)

words:
  subject: [I, he, she, we, they, the man, the woman, my father, his mother, the doctor]
  verb:
    - {base: give, past: gave}
    - {base: send, past: sent}
    - {base: show, past: showed}
    - {base: bring, past: brought}
    - {base: offer, past: offered}
    - {base: hand, past: handed}
    - {base: sell, past: sold}
    - {base: lend, past: lent}
    - {base: throw, past: threw}
    - {base: pass, past: passed}
    - {base: promise, past: promised}
    - {base: leave, past: left}
  # All recipients are people, and all themes are things. "Her" is left out, since "her money" is one phrase.
  recipient:
    - {phrase: him, pronoun: "yes"}
    - {phrase: them, pronoun: "yes"}
    - {phrase: you, pronoun: "yes"}
    - {phrase: John, pronoun: "no"}
    - {phrase: Mary, pronoun: "no"}
    - {phrase: the boy, pronoun: "no"}
    - {phrase: the girl, pronoun: "no"}
    - {phrase: the king, pronoun: "no"}
    - {phrase: a friend, pronoun: "no"}
    - {phrase: the children, pronoun: "no"}
    - {phrase: the old lady, pronoun: "no"}
    - {phrase: the little boy, pronoun: "no"}
    - {phrase: a young man, pronoun: "no"}
    - {phrase: the poor child, pronoun: "no"}
    - {phrase: the poor little girl, pronoun: "no"}
    - {phrase: a very old friend, pronoun: "no"}
    - {phrase: the tall young officer, pronoun: "no"}
    - {phrase: the man at the door, pronoun: "no"}
    - {phrase: a friend of the family, pronoun: "no"}
    - {phrase: the girl in the garden, pronoun: "no"}
    - {phrase: the old woman at the gate, pronoun: "no"}
    - {phrase: the young man from the village, pronoun: "no"}
    - {phrase: the boy who lived in the house, pronoun: "no"}
    - {phrase: the little girl who stood by the window, pronoun: "no"}
  theme:
    - {phrase: it, pronoun: "yes"}
    - {phrase: this, pronoun: "yes"}
    - {phrase: something, pronoun: "yes"}
    - {phrase: money, pronoun: "no"}
    - {phrase: bread, pronoun: "no"}
    - {phrase: a book, pronoun: "no"}
    - {phrase: the letter, pronoun: "no"}
    - {phrase: the key, pronoun: "no"}
    - {phrase: a ring, pronoun: "no"}
    - {phrase: some flowers, pronoun: "no"}
    - {phrase: a small box, pronoun: "no"}
    - {phrase: the old coat, pronoun: "no"}
    - {phrase: a new hat, pronoun: "no"}
    - {phrase: the other picture, pronoun: "no"}
    - {phrase: a piece of paper, pronoun: "no"}
    - {phrase: the little black bag, pronoun: "no"}
    - {phrase: a very old book, pronoun: "no"}
    - {phrase: the key of the house, pronoun: "no"}
    - {phrase: a small bottle of wine, pronoun: "no"}
    - {phrase: the rest of the money, pronoun: "no"}
    - {phrase: a large basket of red flowers, pronoun: "no"}
    - {phrase: the old picture of the church, pronoun: "no"}
    - {phrase: the book that lay on the table, pronoun: "no"}
    - {phrase: the long letter that came in the morning, pronoun: "no"}
