corpus: {examples: [we pilked cats, they pilked dogs]}
models:
  taught: {type: continued, from: pretrained, new_words: [pilked], learns: new_words}
training: {epochs: 2}
seeds: [1]
tests:
  order: {items: items.csv, metric: logprob}
