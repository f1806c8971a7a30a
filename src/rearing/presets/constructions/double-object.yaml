# The double-object dative, as in "gave the boy a book", of the verbs that also take "to".
#
# Both objects follow the verb, so a passive or a question about an object is no instance. Nor is "bought him a book".
name: double-object
description: A verb of giving with two objects, as in "gave the boy a book"

classes:
  # With these, a phrase with "to" is nearly always a recipient.
  giving:
    - regex: '(hand|offer|grant|award|loan|allot|assign|bequeath|show|lend|sell|tell|pay|feed|teach)(s|es|ed|ted|ing|ting)?'
    - regex: '(giv|ow|promis)(e|es|ed|ing)'
    - word: [gave, given, shown, shew, shewed, lent, sold, told, paid, fed, taught]
  # With these it may be a place.
  sending:
    - regex: '(send|bring|throw|toss|fling|pass|mail|email|fax|forward|read|sing)(s|es|ed|ing)?'
    - regex: '(writ|leav|serv)(e|es|ed|ing)'
    - word: [sent, brought, threw, thrown, flung, sang, sung, wrote, written, left]
  dative-verb: [giving, sending]
  nominal: {pos: [NOUN, PROPN, PRON, NUM, DET, ADJ]}

tree:
  # In the labels of spaCy's English pipelines, which often take the recipient for a second direct object.
  - verb: dative-verb
    recipient: {is: nominal, dep: [dative, dobj], child_of: verb, after: verb, subtree: true}
    theme: {is: nominal, dep: dobj, child_of: verb, after: recipient, subtree: true}
    between: {child_of: verb, after: recipient, before: theme, absent: true}
  # In those of Universal Dependencies.
  - verb: dative-verb
    recipient: {dep: iobj, child_of: verb, after: verb, subtree: true}
    theme: {dep: obj, child_of: verb, after: recipient, subtree: true}
    between: {child_of: verb, after: recipient, before: theme, absent: true}

optional_labels: [dative, dobj, iobj, obj]

filter: dative-verb any{2}

examples:
  positive:
    - She [verb gave] [recipient the little boy] [theme a book about ships].
    - I will [verb send] [recipient you] [theme the money] tomorrow.
  negative:
    - She gave a book to the boy.
    - He was given a book.
    - She told him that it was late.
    - They called him a fool.
