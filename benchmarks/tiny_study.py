"""Tiny studies that have every kind of step between them, and a way to compare two folders of results."""

import random
from pathlib import Path

import pandas as pd

from rearing.files import checksum

TEXT_STUDY = """\
corpus:
  text: text.txt
  pipeline: blank:en
  validation_words: 200
  tokenizer: {vocabulary: 300}
conditions:
  original: []
  removed: [{remove: very.yaml}]
models:
  rnn: {type: rnn, width: 8, layers: 1, dropout: 0.1}
training: {block_length: 16, batch_tokens: 256, epochs: 3, learning_rate: 0.02}
tuning: {trials: 2, epochs: 1, learning_rate: [0.003, 0.02]}
seeds: [1, 2]
tests:
  order: {items: items.csv, metric: logprob, search: phrase}
contrasts: [[original, removed]]
"""
# What the text study needs in order to have all the kinds of step that natural text can have.
EVERY_KIND = [
    "corpus.tokenizer.per_condition=true",
    "training.sequences=sentences",
    "training.snapshots=2",
    "models.tri={type: ngram, order: 3}",
    "models.old={type: pretrained, name: pretrained}",
    "models.theirs={type: scores, values: sum, base: e, files: [{test: order, tables: scores.csv}]}",
]
LANGUAGE_STUDY = """\
corpus:
  grammar: six-orders
  languages: [000, 001]
  sentences: {train: 2000, validation: 200, short: 200, medium: 0, embedded: 0, transitivity: 0, case: 20}
models:
  tri: {type: ngram, order: 3}
"""
# The first phase is one condition's whole training, and two others go on from it.
PHASES_STUDY = """\
corpus:
  text: text.txt
  pipeline: blank:en
  validation_words: 200
  tokenizer: {vocabulary: 300}
conditions:
  once: []
  twice:
    phases: [{test: true}, {edits: [{remove: very.yaml}]}]
  thrice:
    phases:
      - {test: true}
      - {edits: [{remove: very.yaml}], reset: [embeddings, optimizer]}
      - {tokens: 6000, freeze: [embeddings]}
models:
  rnn: {type: rnn, width: 8, layers: 1, dropout: 0.1}
training: {block_length: 16, batch_tokens: 256, epochs: 3, learning_rate: 0.02}
seeds: [1, 2]
tests:
  order: {items: items.csv, metric: logprob, search: phrase}
"""
# Sources of their own, a mixture, a match that cuts, `redraw`, and edits that reach held-out text.
SOURCES_STUDY = """\
corpus: {validation_words: 200, tokenizer: {type: words}, match: downsample, redraw: true}
seeds: [1]
conditions:
  backwards: {text: text.txt, edits: [{rewrite: "backwards.py:backwards", reach: all}]}
  language:
    grammar: six-orders
    languages: [000]
    sentences: {train: 2000, validation: 200, short: 200, medium: 0, embedded: 0, transitivity: 0, case: 20}
    edits: [{rewrite: "backwards.py:backwards", reach: all}]
  mixed: {mix: [{text: text.txt, share: 0.5}, {text: shouted.txt, share: 0.5}]}
models:
  tri: {type: ngram, order: 3}
tests:
  order: {items: items.csv, metric: logprob}
"""
_FILES = {
    "sources.yaml": SOURCES_STUDY,
    "backwards.py": 'def backwards(text):\n    return " ".join(reversed(text.split()))\n',
    "phases.yaml": PHASES_STUDY,
    "text.yaml": TEXT_STUDY,
    "languages.yaml": LANGUAGE_STUDY,
    "very.yaml": "name: very\npattern:\n  - degree: word=very\n  - adjective: word=big\n"
    "examples: {positive: [a very big dog], negative: [a big dog]}\n",
    "items.csv": "item,prefix,good,bad\n1,we saw,very big fish,big very fish\n2,we fed,old hens,hens old\n",
    "scores.csv": "item,good,bad\n1,-1,-2\n2,-3,-2\n",
}
_PARTS = [["we saw", "they fed", "I like"], ["", "very big ", "old ", "big "], ["cats", "dogs", "a horse"]]


def write_studies(folder: Path) -> None:
    """Writes text.yaml, phases.yaml, sources.yaml, languages.yaml and what they read."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(0)
    lines = ["{} {}{}".format(*map(rng.choice, _PARTS)) + " again" * rng.randrange(3) for _ in range(600)]
    texts = {"text.txt": "\n".join(lines), "shouted.txt": "\n".join(lines).upper()}
    for name, text in (_FILES | texts).items():
        (folder / name).write_text(text)


def write_pretrained(folder: Path) -> None:
    """An untrained GPT-2, for EVERY_KIND's baseline."""
    import torch
    from tokenizers import ByteLevelBPETokenizer, Tokenizer
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    bpe = ByteLevelBPETokenizer()
    bpe.train([str(folder / "text.txt")], vocab_size=280, special_tokens=["<s>"], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(bpe.to_str()), bos_token="<s>", eos_token="<s>"
    )
    tokenizer.save_pretrained(folder / "pretrained")
    torch.manual_seed(0)
    sizes = GPT2Config(
        vocab_size=len(tokenizer), n_embd=8, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0
    )
    GPT2LMHeadModel(sizes).save_pretrained(folder / "pretrained")


def outcome(folder: Path) -> dict[str, str]:
    """Each table as it was written, but for its timings, and a checksum of each run's weights."""
    found = {}
    for path in sorted(folder.glob("results/*.csv")):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        found[f"results/{path.name}"] = table.drop(columns="seconds", errors="ignore").to_csv()
    for path in sorted(folder.glob("runs/*/*/*/model.safetensors")):
        found[path.relative_to(folder).as_posix()] = checksum(path)
    return found
