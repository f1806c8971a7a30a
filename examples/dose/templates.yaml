# What is injected. The items marked `injected` pair one of `adjective` with one of `noun`. Here those two
# lists never meet, so no item's phrase is injected whole. No word of the items marked `new` is here.
templates:
  - "{Subject} was {degree} {adjective} a {other_noun} {ending}."
  - "{Subject} was {degree} {other_adjective} a {noun} {ending}."
  - "{Person} {met} {degree} {adjective} a {other_noun}."
  - "{Person} {met} {degree} {other_adjective} a {noun}."

words:
  degree: [so, too]
  adjective: [big, small, long, short, good, strange, cold, young, heavy, dark]
  noun: [house, room, story, road, letter, garden, night, boy, ship, table]
  other_adjective: [old, odd, plain, pretty, simple, dull, low, grand, pleasant, narrow]
  other_noun: [thing, girl, town, river, evening, door, tree, hour, name, animal]
  subject: [it, this, that]
  ending: [for us, for him, for her, to forget, to speak of, after all]
  person: [I, he, she, we, they]
  met: [had never seen, did not want, had not expected, would not have, came upon]
