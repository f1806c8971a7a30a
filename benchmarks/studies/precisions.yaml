# Do the networks other than a gpt end at the same loss in bfloat16 as in float32? It needs a processor with bfloat16.
corpus:
  grammar: cross-serial-one-rel
  languages: "00000"
  words: {N: 70, VI: 60, VT: 24, VC: 8, ADJ: 12, P: 3, CAUS_ga: 4, CAUS_o: 4, CAUS_ni: 4}
  sentences: {train: 12000, validation: 1000, short: 1000, medium: 0, long: 0, rel: 0, conj1: 0, conj2: 0, nested: 0, case: 0,
              crossing-plain: 0, crossing-rel: 0, crossing-conj1: 0, crossing-conj2: 0, crossing-nested: 0}

sweep:
  base: [rnn, lstm]
  stack: [none, superposition, nondeterministic]
  precision: [float32, bfloat16]

models:
  $base-$stack-$precision: {type: $base, stack: $stack, layers: 1, parameters: 20000, training: {precision: $precision}}
  transformer-$stack-$precision: {type: transformer, stack: $stack, layers: 4, heads: 2, parameters: 20000,
                                  training: {precision: $precision}}
  opt-$precision: {type: opt, layers: 2, width: 32, heads: 2, training: {precision: $precision}}

# Each fit goes on until it stops improving.
training: {products: fastest, learning_rate: 8e-3, batch_tokens: 768}

seeds: [1]
