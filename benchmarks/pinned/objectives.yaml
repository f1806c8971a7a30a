corpus: {text: text.txt, train_words: 1500, validation_words: 200, tokenizer: {vocabulary: 300}, redraw: true}
conditions:
  plain: []
  taught:
    phases:
      - {test: true}
      - {examples: [we pilked cats, they pilked dogs], new_words: [pilked], learns: new_words, epochs: 2}
models:
  causal: {type: gpt, layers: 1, width: 8}
  masked: {type: gpt, layers: 1, width: 8, objective: masked}
training: {block_length: 16, batch_tokens: 256, epochs: 1, snapshots: 1}
seeds: [1, 2]
tests:
  order: {items: items.csv, metric: logprob}
questions:
  learned: {condition: plain, model: causal, test: order, outcome: margin, against: untrained}
