# A negative polarity item, "ever" or a word of the "any" series, whatever licenses it.
#
# The presets npi-negation, npi-question and so on each find those under one licensor. Free choice, as in "anyone can
# do it", is an instance here and in none of those. "For ever", "ever since" and "ever so" are no instances.
name: npi
description: A negative polarity item, as in "she did not see anyone" and "has he ever come?"

classes:
  item: {word: [any, anybody, anyone, anything, anywhere, anymore, ever]}
  always: {word: [for, since, so]}
  asking: {regex: '(ask|wonder|doubt|[ie]nquir)(e|s|es|ed|ing)?'}    # after these, "if" opens a question
  any-series: {is: item, not: word=ever}

tree:
  - item: any-series
  # "For" is the head of "ever" in spaCy's English labels, and hangs on it in those of Universal Dependencies.
  - item: item
    head: {is: always, head_of: item, absent: true}
    dependent: {is: always, child_of: item, absent: true}

filter: item

examples:
  positive:
    - She did not see [item anyone].
    - Has he [item ever] been here?
  negative:
    - She saw someone.
    - I will love you for ever.
