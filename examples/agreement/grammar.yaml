description: Number agreement across a relative clause, with verbs before or after their objects

atoms: [S, SG, PL]

switches:
  verb_final: 0 gives "cat that sees dogs runs", 1 gives "cat that dogs sees runs"

classes:
  N_sg:
    words: [cat, dog, fox, hen, owl, pig, cow, bat, elk, ant, bee, ape, rat, yak, eel, ram]
    category: SG
  N_pl:
    words: [cats, dogs, foxes, hens, owls, pigs, cows, bats, elks, ants, bees, apes, rats, yaks, eels, rams]
    category: PL
  ADJ: {words: [old, big, red, shy, wet, sly, fat, odd], category: [SG/SG, PL/PL]}
  # Singular and plural verbs are listed in the same order, so that a pair differs in number alone.
  VI_sg: {words: [runs, naps, sings, waits, jumps, hides, swims, eats], category: S\SG}
  VI_pl: {words: [run, nap, sing, wait, jump, hide, swim, eat], category: S\PL}
  VT_sg:
    words: [sees, likes, bites, hears, finds, fears, helps, feeds]
    category: ['(S\SG)/{verb_final}SG', '(S\SG)/{verb_final}PL']
  VT_pl:
    words: [see, like, bite, hear, find, fear, help, feed]
    category: ['(S\PL)/{verb_final}SG', '(S\PL)/{verb_final}PL']
  REL: {words: [that], category: [(SG\SG)/(S\SG), (PL\PL)/(S\PL)]}

sets:
  train: {sentences: 12000, lengths: 4-7}
  validation: {sentences: 1000, lengths: 4-7}
  familiar: {sentences: 1000, lengths: 4-7}

# The main verb, marked !, gets the wrong number. The noun in the relative clause has that number.
pairs:
  short:                           # as long as the training sentences
    items: 400
    templates:
      - "[N_sg REL VT_sg [ADJ N_pl]] VI_sg!"
      - "[N_pl REL VT_pl [ADJ N_sg]] VI_pl!"
    replace: [VI_sg, VI_pl]
  nested:                          # longer than any of them, and the nearest verb has the wrong number too
    items: 400
    templates:
      - "[N_sg REL VT_sg [N_pl REL VT_pl N_pl]] VI_sg!"
      - "[N_pl REL VT_pl [N_sg REL VT_sg N_sg]] VI_pl!"
    replace: [VI_sg, VI_pl]
