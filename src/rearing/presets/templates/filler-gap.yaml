# Embedded questions about an object, as in "She asked what the king took from the table." Model-written.
#
# The items of this name have other subjects, objects and endings, and the half of their verbs that is not here.
templates:
  - "{Speaker} {asked} what {subject} {verb} {ending}."
  - "{Speaker} {asked} what {subject} had {verb.participle} {ending}."

words:
  speaker: [he, she, nobody, the child, my aunt, the captain, John, Mary]
  asked: [asked, wondered, knew, saw, guessed, remembered, learned, did not know, could not tell, told me]
  subject: [he, she, they, we, the king, the lady, the servant, his brother, her sister, the old gentleman]
  verb:
    - {past: found, participle: found}
    - {past: took, participle: taken}
    - {past: bought, participle: bought}
    - {past: carried, participle: carried}
    - {past: kept, participle: kept}
    - {past: wanted, participle: wanted}
    - {past: received, participle: received}
    - {past: used, participle: used}
    - {past: placed, participle: placed}
    - {past: examined, participle: examined}
  ending: [there, yesterday, that day, last night, at home, at the farm, on the ship, in town, in the morning,
           before dinner, after the war, with so much care]
