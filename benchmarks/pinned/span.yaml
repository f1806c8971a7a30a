name: span
classes:
  adjective: {word: ['good', 'odd', 'long', 'calm', 'dull']}
  numeral: {word: ['two', 'eight', 'five']}
pattern:
  - adjective: adjective
  - numeral: numeral
examples: {positive: [good two]}
