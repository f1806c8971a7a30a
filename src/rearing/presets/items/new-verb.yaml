# The invented verb "pilked" in the two datives. Only what follows the verb is scored. Model-written.
#
# The sentences that teach the verb are the templates whose names start with new-verb. They have other nouns.
variants: [double_object, prepositional]
cluster: theme
count: 600
templates:
  - prefix: "{Subject} pilked"
    double_object: "{recipient} {theme}."
    prepositional: "{theme} to {recipient}."

words:
  subject: [I, you, the woman, the captain, his brother, the teacher]
  recipient: [me, us, the girl, the child, my friend, the baby, his wife, the soldier, her uncle, the people]
  theme: [a ball, a box, a picture, a horse, a present, a chair, a hat, a cake, a story, a paper,
          the cup, the coat, the food, the news, the gold, the dog, the boat, some milk, some tea, some wine]
