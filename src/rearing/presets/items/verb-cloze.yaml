# A present verb within a whole sentence, for a masked model, which reads the words after it too. Model-written.
#
# Only the verb counts. `verb` is its plural form, and `number` the subject's.
cluster: verb
factors: {form: [right, wrong]}
regions: [subject, word, end]
predictions: word[right] < word[wrong]

templates:
  - subject: "The {adjective} {noun.singular}"
    word: {right: "{verb.singular}", wrong: "{verb.plural}"}
    end: "{verb.end}"
    number: singular
  - subject: "The {adjective} {noun.plural}"
    word: {right: "{verb.plural}", wrong: "{verb.singular}"}
    end: "{verb.end}"
    number: plural

words:
  verb:
    - {plural: say, singular: says, end: that it is late.}
    - {plural: come, singular: comes, end: to the house.}
    - {plural: know, singular: knows, end: the way.}
    - {plural: seem, singular: seems, end: to be well.}
    - {plural: make, singular: makes, end: no noise.}
    - {plural: look, singular: looks, end: at the fire.}
    - {plural: go, singular: goes, end: to church.}
    - {plural: want, singular: wants, end: to see you.}
    - {plural: take, singular: takes, end: the money.}
    - {plural: think, singular: thinks, end: that it is true.}
  noun:
    - {singular: man, plural: men}
    - {singular: woman, plural: women}
    - {singular: child, plural: children}
    - {singular: boy, plural: boys}
    - {singular: girl, plural: girls}
    - {singular: lady, plural: ladies}
    - {singular: gentleman, plural: gentlemen}
    - {singular: friend, plural: friends}
    - {singular: soldier, plural: soldiers}
    - {singular: servant, plural: servants}
    - {singular: officer, plural: officers}
    - {singular: sister, plural: sisters}
  adjective: ["", old, young, little, poor, good]
