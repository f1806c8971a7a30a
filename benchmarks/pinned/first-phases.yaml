corpus: {text: text.txt, validation_words: 200, tokenizer: {vocabulary: 300}}
conditions:
  brackets:
    phases: [{formal: dyck, sentences: 100, tokens: 1000}, &text {reset: [embeddings, optimizer]}]
  counting:
    phases: [{generator: "mine.py:counting", sentences: 100, validation_sentences: 10, tokens: 1000}, *text]
models:
  rnn: {type: rnn, layers: 1, width: 4}
training: {block_length: 16, batch_tokens: 256, epochs: 1}
seeds: [1]
tests:
  own: {perplexity: own.txt}
contrasts: [[brackets, counting]]
