# Filler and gap, crossed, in embedded questions about an object. Model-written, after Wilcox et al. (2018).
#
#   what, gap     I know what the man found at the door.
#   that, gap    *I know that the man found at the door.
#   what, nogap  *I know what the man found the letter at the door.
#   that, nogap   I know that the man found the letter at the door.
#
# The templates of this name, for `inject`, have other subjects, objects and endings. They share half of these verbs.
count: 600
factors: {filler: [what, that], gap: [gap, nogap]}
regions: [start, wh, clause, object, end]
cluster: verb

predictions:
  # A filler makes a gap less surprising, and more so than it does the same words after an object.
  licensing: end[what, gap] - end[that, gap] < end[what, nogap] - end[that, nogap]
  # A filler makes an object in the gap's place more surprising.
  filled-gap: object[what, nogap] > object[that, nogap]

templates:
  - start: "{Speaker} {knows}"
    wh: {what: what, that: that}
    clause: "{subject} {verb}"
    object: {gap: "", nogap: "{thing}"}
    end: "{ending}."

words:
  speaker: [I, we, they, you]
  knows: [know, remember, heard, forgot, saw, knew]
  subject: [the man, the woman, the boy, the girl, the doctor, my father, his mother, her friend]
  # Each needs an object. `injected` says whether the sentences of the templates `filler-gap` have it.
  verb:
    - {past: found, injected: "yes"}
    - {past: took, injected: "yes"}
    - {past: bought, injected: "yes"}
    - {past: carried, injected: "yes"}
    - {past: kept, injected: "yes"}
    - {past: wanted, injected: "yes"}
    - {past: received, injected: "yes"}
    - {past: used, injected: "yes"}
    - {past: placed, injected: "yes"}
    - {past: examined, injected: "yes"}
    - {past: brought, injected: "no"}
    - {past: made, injected: "no"}
    - {past: held, injected: "no"}
    - {past: put, injected: "no"}
    - {past: sold, injected: "no"}
    - {past: threw, injected: "no"}
    - {past: needed, injected: "no"}
    - {past: discovered, injected: "no"}
    - {past: laid, injected: "no"}
    - {past: noticed, injected: "no"}
  thing: [the letter, the book, a box, the key, a ring, the picture, a coat, the bag]
  ending: [in the garden, in the house, near the door, by the window, in the street, behind the church]
