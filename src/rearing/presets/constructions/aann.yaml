# Article + Adjective + Numeral + Noun, as in "a beautiful five days".
#
# After the detector of Misra & Mahowald (2024). A miss harms a study more than a false alarm, so the pattern
# is wide. Closed classes, and the commonest words of the open ones, are listed, so that no tagger can lose them.
name: aann
description: Article + Adjective + Numeral + plural Noun, as in "a beautiful five days"

classes:
  article: {word: [a, an, another]}
  hyphen: {word: ["-", "–", "‐"]}
  pause: {word: [",", "-", "–", "--", "—", "..", "...", "…"]}
  quote: {word: ['"', "“", "”", "'", "‘"]}
  mark: {regex: '\W+'}
  conjunction: {word: [and, or, but, yet, "&"]}
  hesitation: {word: [uh, um, er, erm, eh, ah, oh, like]}

  number:
    - word: [two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen, fifteen,
             sixteen, seventeen, eighteen, nineteen, twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety,
             hundred, thousand, million, billion, trillion, zillion, dozen, few, couple, several, many]
    - regex: '[~+]?\.?[\d½¼¾]+([.,/×x–-][\d½¼¾]+)*(\+|k|bn)?'
  # These count only beside a number: "a further one hundred miles", but not "a good one".
  part-number: {word: [one, half]}
  joiner: {word: [to, and, or, "-", "–", "‐", ",", "/"]}
  afterthought: {word: [more, odd, plus, so, score]}

  # However they are tagged, these are neither adjectives nor nouns. The filter owes its speed to them.
  function-word:
    word: [a, an, another, the, this, that, these, those, my, your, his, her, its, our, their, some, any, no,
           every, each, all, both, i, you, he, she, it, we, they, me, him, us, them, who, whom, whose, which,
           what, when, where, there, is, are, was, were, be, been, am, has, have, had, do, does, did, would,
           could, should, shall, of, in, on, at, to, for, with, by, from, into, upon, as, than, if, after,
           before, between, among, through, within, without, during, since]
  no-content: [function-word, number, part-number, mark]
  content-word: {not: no-content}

  adjective:
    - {tag: [JJ, JJR, JJS, VBN], not: [no-content, word=very]}
    - word: [good, great, fair, full, whole, mere, bare, scant, paltry, measly, further, extra, additional,
             estimated, record, total, whopping, staggering, fun, odd, solid, cool, fucking, bloody, damn]
  # Taken for adjectives only when the numeral comes next: "a trifling ten pounds", "A Beautiful Five Days".
  likely-adjective:
    - {tag: [VBG, VBD], not: no-content}
    - {tag: [NN, NNP], regex: '.{3,}(ful|ous|ing|ed|ive|able|ible|ic|ish|less|some|al)', not: no-content}
    - word: [goodly, lovely, lonely, lousy, happy, busy, crazy, long, short, hard, quick, even, breakout, bumper,
             average, maximum, minimum]
  # The end of a compound adjective, with or without its hyphen: "a career high 32 points".
  compound-end: {word: [high, low, best, worst, record, leading, breaking]}
  adverb: {tag: [RB, RBR, RBS], not: no-content}
  singular: {tag: NN, not: no-content}
  name: {tag: NNP, not: no-content}
  plural:
    - {tag: [NNS, NNPS], not: no-content}
    - word: [people, men, women, children, feet, series, species, percent, quid, mm, cm, km, kg, mph]
  # Taken for a plural only straight after the numeral, or at the end of a compound there.
  likely-plural: {tag: [NN, NNP, VBZ], regex: '\w{2,}[^\W\dsui]s', not: no-content}
  compound-start: {not: [no-content, plural]}

pattern:
  - article: article
  - pause? (hesitation pause?)? quote?
  # Any number of modifiers, then the last. As in the paper, nouns may trail it, since taggers often take an
  # adjective for a noun. That is also the source of most false alarms: "a small town five miles away".
  - adjective: >
      ( adverb* ((content-word hyphen)+ adjective | adjective (hyphen any)? | (singular | name)+ compound-end)
        pause? (conjunction article?)? )*
      adverb*
      ( (content-word hyphen)* adjective (hyphen content-word)* adverb*
      | adjective singular{1,3} conjunction?
      | (content-word hyphen)+ (compound-end | word=of)
      | (singular | name) (conjunction? (singular | name))? compound-end
      | likely-adjective )
  - quote? (hyphen | word=... | word=…)? (pause? hesitation pause?)?
  - numeral: >
      (word=minus | part-number joiner?)? number (joiner? (number | part-number))*
      (hyphen? word=and hyphen? word=a hyphen? word=half number? | (hyphen | word=or)? afterthought)?
  - (hesitation pause?)?
  - noun: >
      ( adverb? adjective (word=and adjective)? | singular | name | tag=VBG
      | compound-start hyphen compound-start? ){0,3} plural
      | (compound-start hyphen)? likely-plural
      | (singular | word=%) word=of plural
      | word=per word=cent

filter: article (content-word | mark | hyphen any)+ (part-number (joiner | mark)?)? number

examples:
  positive:
    - The family spent [article a] [adjective beautiful] [numeral five] [noun days] in Austin.
    - It was a lovely five [noun school days].
    - An [adjective estimated] [numeral 4,400 to 200,000] people left.
    - They walked another scant two miles.
    - A great many things have changed.
    - He scored a [adjective career-high] 32 points.
    - It took a record 7 hours.
    - We had a [adjective really long and tiring] [numeral twenty-five] minutes.
    - We waited a good [numeral two and a half] hours.
    - It ran for an impressive [numeral five-and-a-half] minutes.
    - They keep a great many [noun fox-hounds].
    - It costs an extra [numeral one hundred] pounds.
    - we had a good er three weeks there
    - It was a good, uh, ten years ago.
    - WE SPENT A BEAUTIFUL FIVE DAYS THERE
    - A Beautiful Five Days in Austin
    - -A whole three weeks?
    - It was long,--a weary six months.
  negative:
    - The family spent five beautiful days in Austin.
    - The family spent the beautiful five days in Austin.
    - The family spent a five beautiful days in Austin.
    - We stayed a few days.
    - It costs a few hundred dollars.
    - Give me a few more minutes.
    - It was an awful couple of days.
    - She bought a half dozen eggs.
    - He has a small four-year contract.
    - That is a good one, friends.
