# White and Cotterell's weighted rules in 64 word orders, with how common each order is. Needs data.
#
# First: rearing data get pcfg. The rules are read as they were published (White and Cotterell 2021, MIT).
description: 64 word orders of one weighted grammar, with case markers, agreement and relative clauses

rules_file: data:pcfg/base-grammar.gr

# In the order of their numbers in that file. 000000 is head-final, like Japanese.
switches:
  subject: 0 precedes the verb phrase, 1 follows it
  object: 0 precedes the verb, 1 follows it; so does a complement clause
  complementizer: 0 follows its clause, 1 precedes it
  adposition: 0 is a postposition whose phrase precedes the noun, 1 a preposition whose phrase follows it
  adjective: 0 precedes the noun, 1 follows it
  relative_clause: 0 is clause, relativizer, noun; 1 is the reverse

frequencies:
  credit: >-
    Counted from Dryer, Matthew S. & Haspelmath, Martin (eds.) 2013, The World Atlas of Language Structures
    Online (wals.info), CC BY 4.0.
  features:
    subject: {feature: 82A, 0: SV, 1: VS, required: true}
    object: {feature: 83A, 0: OV, 1: VO, required: true}
    # A proxy: WALS has adverbial subordinators, but no complementizers.
    complementizer:
      feature: 94A
      0: [Final subordinator word, Subordinating suffix]
      1: Initial subordinator word
    adposition: {feature: 85A, 0: Postpositions, 1: Prepositions}
    adjective: {feature: 87A, 0: Adjective-Noun, 1: Noun-Adjective}
    relative_clause: {feature: 90A, 0: Relative clause-Noun, 1: Noun-Relative clause}
  spread: {
    "000000": 89.5, "000001": 42.5, "000010": 87.125, "000011": 99.375,
    "000100": 14.75, "000101": 10.5, "000110": 15.375, "000111": 17.875,
    "001000": 58.625, "001001": 42.125, "001010": 57.75, "001011": 76.5,
    "001100": 13.625, "001101": 10.875, "001110": 14.25, "001111": 25.25,
    "010000": 5.0625, "010001": 6.3125, "010010": 10.0625, "010011": 21.0625,
    "010100": 6.5625, "010101": 11.8125, "010110": 20.3125, "010111": 61.8125,
    "011000": 5.5625, "011001": 9.0625, "011010": 11.5625, "011011": 34.3125,
    "011100": 8.5625, "011101": 37.5625, "011110": 28.3125, "011111": 179.0625,
    "100000": 0.5, "100001": 1, "100010": 1.25, "100011": 1.25,
    "100100": 0, "100101": 0, "100110": 0, "100111": 0.5,
    "101000": 0.5, "101001": 1, "101010": 0.25, "101011": 0.25,
    "101100": 0, "101101": 0, "101110": 0, "101111": 0.5,
    "110000": 1.375, "110001": 2.5, "110010": 1.625, "110011": 4.5,
    "110100": 4.625, "110101": 8.5, "110110": 3.875, "110111": 13,
    "111000": 2.375, "111001": 4.25, "111010": 1.625, "111011": 7.75,
    "111100": 10.375, "111101": 30.5, "111110": 7.625, "111111": 75.5,
  }
  complete: {
    "000000": 29, "000001": 1, "000010": 12, "000011": 14, "000100": 0, "000101": 0, "000110": 0, "000111": 0,
    "001000": 4, "001001": 4, "001010": 0, "001011": 5, "001100": 0, "001101": 0, "001110": 0, "001111": 6,
    "010000": 0, "010001": 0, "010010": 0, "010011": 0, "010100": 0, "010101": 0, "010110": 0, "010111": 1,
    "011000": 0, "011001": 2, "011010": 0, "011011": 6, "011100": 0, "011101": 21, "011110": 0, "011111": 102,
    "100000": 0, "100001": 0, "100010": 1, "100011": 1, "100100": 0, "100101": 0, "100110": 0, "100111": 0,
    "101000": 0, "101001": 0, "101010": 0, "101011": 0, "101100": 0, "101101": 0, "101110": 0, "101111": 0,
    "110000": 0, "110001": 0, "110010": 0, "110011": 0, "110100": 0, "110101": 0, "110110": 0, "110111": 0,
    "111000": 0, "111001": 0, "111010": 0, "111011": 0, "111100": 0, "111101": 14, "111110": 0, "111111": 54,
  }
