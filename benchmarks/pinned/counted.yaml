name: counted
classes:
  adjective: {word: ['good', 'odd', 'long', 'calm', 'dull']}
  numeral: {word: ['two', 'eight', 'five']}
pattern:
  - numeral: numeral
  - noun: word=days
examples: {positive: [two days]}
