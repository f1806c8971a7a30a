# For related_detections.py: `measure-singular`, with the singular verb anywhere above the noun, not only as its head.
based_on: measure-singular
classes:
  singular: {morph: Number=Sing, pos: [VERB, AUX]}
tree:
  verb: singular
  noun: {is: plural, dep: nsubj, descendant_of: verb}
  numeral: {dep: nummod, child_of: noun}
examples:
  positive: It seems that five dogs are in the garden.
