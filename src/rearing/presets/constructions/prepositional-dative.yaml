# The prepositional dative, as in "gave a book to the boy", of the verbs that also take two objects.
#
# After a verb of sending, "to" may lead to a place, so the recipient must then be a pronoun or a common noun for a person.
name: prepositional-dative
description: A verb of giving with an object and "to", as in "gave a book to the boy"
based_on: double-object

classes:
  idiom: {word: [way, rise, birth, vent, place, attention, heed, utterance, expression, effect]}
  thing: {is: nominal, not: idiom}
  anything: {not: [word=day, word=night, word=morrow]}    # old books write "to-day"
  person:
    - word: [me, you, thee, him, her, us, them, everyone, everybody, someone, somebody, anyone, anybody, men, women, children,
             people, gentlemen, ladies, wife, family]
    - regex: '(man|woman|child|boy|girl|lady|gentleman|friend|father|mother|parent|son|daughter|brother|sister|husband|uncle|aunt|cousin|master|mistress|servant|king|queen|doctor|teacher|student|customer|client)s?'

tree:
  # In the labels of spaCy's English pipelines, where "to" is as often a plain preposition as a dative.
  - verb: giving
    theme: &theme {is: thing, dep: dobj, child_of: verb, after: verb, subtree: true}
    to: &to {is: word=to, dep: [dative, prep], child_of: verb, after: theme}
    recipient: {is: anything, dep: pobj, child_of: to, after: to, subtree: true}
    earlier: &earlier {child_of: verb, after: verb, before: theme, absent: true}
    between: &between {child_of: verb, after: theme, before: to, absent: true}
    particle: &particle {dep: [prt, "compound:prt"], child_of: verb, absent: true}
  - verb: sending
    theme: *theme
    to: *to
    recipient: {is: person, dep: pobj, child_of: to, after: to, subtree: true}
    earlier: *earlier
    between: *between
    particle: *particle
  # In those of Universal Dependencies.
  - verb: giving
    theme: &object {is: thing, dep: obj, child_of: verb, after: verb, subtree: true}
    recipient: {is: anything, dep: obl, child_of: verb, after: theme, subtree: true}
    to: &case {is: word=to, dep: case, child_of: recipient, before: recipient}
    earlier: *earlier
    between: *between
    particle: *particle
  - verb: sending
    theme: *object
    recipient: {is: person, dep: obl, child_of: verb, after: theme, subtree: true}
    to: *case
    earlier: *earlier
    between: *between
    particle: *particle

optional_labels: [dobj, dative, prep, pobj, prt, obj, obl, case, "compound:prt"]

filter: dative-verb any+ word=to

examples:
  positive:
    - She [verb gave] [theme a small book] [to to] [recipient the little boy].
    - I will [verb send] [theme the money] [to to] [recipient your mother] tomorrow.
  negative:
    - She gave the boy a book.
    - They sent him to the station.
    - Her anger gave way to pity.
    - The book was given to the boy.
