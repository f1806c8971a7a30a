# A present verb after a singular or a plural subject, next to it or across a phrase. Model-written.
#
# Only the verb is scored. `verb` is its plural form, `form` the right one, and `number` the subject's. Across a phrase,
# the noun next to the verb has the other number.
count: 3200
cluster: verb

# Each template is drawn as often as another.
templates:
  - prefix: "The {adjective} {noun.singular}"
    good: "{verb.singular}"
    bad: "{verb.plural}"
    form: "{verb.singular}"
    number: singular
    distance: adjacent
  - prefix: "The {noun.singular} {preposition} the {place.plural}"
    good: "{verb.singular}"
    bad: "{verb.plural}"
    form: "{verb.singular}"
    number: singular
    distance: across
  - prefix: "The {adjective} {noun.plural}"
    good: "{verb.plural}"
    bad: "{verb.singular}"
    form: "{verb.plural}"
    number: plural
    distance: adjacent
  - prefix: "The {noun.plural} {preposition} the {place.singular}"
    good: "{verb.plural}"
    bad: "{verb.singular}"
    form: "{verb.plural}"
    number: plural
    distance: across

words:
  verb:
    - {plural: know, singular: knows}
    - {plural: say, singular: says}
    - {plural: seem, singular: seems}
    - {plural: make, singular: makes}
    - {plural: take, singular: takes}
    - {plural: come, singular: comes}
    - {plural: go, singular: goes}
    - {plural: look, singular: looks}
    - {plural: think, singular: thinks}
    - {plural: want, singular: wants}
    - {plural: give, singular: gives}
    - {plural: tell, singular: tells}
    - {plural: feel, singular: feels}
    - {plural: love, singular: loves}
    - {plural: like, singular: likes}
    - {plural: live, singular: lives}
    - {plural: speak, singular: speaks}
    - {plural: call, singular: calls}
    - {plural: ask, singular: asks}
    - {plural: see, singular: sees}
    - {plural: find, singular: finds}
    - {plural: get, singular: gets}
    - {plural: keep, singular: keeps}
    - {plural: bring, singular: brings}
    - {plural: stand, singular: stands}
    - {plural: begin, singular: begins}
    - {plural: write, singular: writes}
    - {plural: run, singular: runs}
    - {plural: show, singular: shows}
    - {plural: sit, singular: sits}
    - {plural: hold, singular: holds}
    - {plural: read, singular: reads}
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
    - {singular: brother, plural: brothers}
    - {singular: doctor, plural: doctors}
    - {singular: farmer, plural: farmers}
    - {singular: king, plural: kings}
  place:
    - {singular: door, plural: doors}
    - {singular: window, plural: windows}
    - {singular: tree, plural: trees}
    - {singular: house, plural: houses}
    - {singular: wall, plural: walls}
    - {singular: gate, plural: gates}
    - {singular: table, plural: tables}
    - {singular: horse, plural: horses}
  adjective: ["", old, young, little, poor, good, other, tall]
  preposition: [near, by, behind, beside]
