"""Writes tests/stored/format-N-pinned.tar.xz: finished studies whose cache keys later releases must find.

Between them they have every kind of step, edit, source and model. Run it once for each new format, with the
code of the release, and never replace the archive of a released one.
"""

import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from stored_study import anonymous, command
from tiny_study import write_pretrained, write_studies

from rearing.files import FORMAT
from rearing.inputs.presets import locate

ARCHIVE = Path(__file__).parent.parent / "tests" / "stored" / f"format-{FORMAT}-pinned.tar.xz"
EDITS = """\
corpus:
  text: phrases.txt
  pipeline: blank:en
  validation_words: 200
  train_words: 4000
  tokenizer: {vocabulary: 300, lowercase: true}
  seed: 3
constructions: ["mine.py:question"]
start_with: [{inject: templates.yaml, count: 4}]
conditions:
  original: []
  removed: [{remove: [span.yaml, counted.yaml], sparing: "mine.py:question"}]
  injected: [{inject: extra.csv, column: sentence, times: 2}]
  reordered: [{reorder: span.yaml, order: [numeral, adjective], share: 0.5}]
  balanced: [{balance: span.yaml, against: counted.yaml, slots: [adjective, numeral]}]
  kept: [{keep: span.yaml, variability: high, slots: adjective}]
  random: [{remove_random: {as_much_as: removed, seed: 1}}]
  thinned: [{remove_random: {tokens: 100}}]
  rewritten: [{rewrite: "mine.py:weeks", where: counted.yaml}]
models:
  bi: {type: ngram, order: 2}
  own: {type: python, code: "mine.py:bigram", options: {width: 2}}
training: {block_length: 16, batch_tokens: 512}
seeds: [1]
tests:
  order: {items: items.csv, metric: slor, join: {rated: {table: ratings.csv, on: item}}, ratings: rating}
  ends: {items: [items.csv], end: true, search: none}
contrasts: [[original, removed], [own, bi]]
"""
TOKENIZERS = """\
corpus:
  text: text.txt
  validation: held-out.txt
  pipeline: blank:en
  tokenizer: {vocabulary: 300, per_condition: true}
conditions:
  original: []
  removed: [{remove: very.yaml}]
models:
  opt: {type: opt, layers: 1, width: 4, heads: 1, positions: 32}
  old: {type: pretrained, name: pretrained}
  theirs: {type: scores, values: sum, base: e, files: [{test: order, tables: scores.csv}]}
training: {sequences: sentences, batch_tokens: 512, snapshots: 1}
tuning: {trials: 2, epochs: 1, learning_rate: [0.003, 0.02], condition: original}
seeds: [1]
tests:
  order: {items: items.csv, search: phrase}
contrasts: [[original, removed]]
"""
GRAMMAR = """\
corpus:
  grammar: six-orders.yaml
  languages: [000, 001]
  sentences: {train: 300, validation: 50, short: 50, medium: 0, embedded: 0, transitivity: 0, case: 10}
  seed: 2
models:
  bi: {type: ngram, order: 2}
  lstm: {type: lstm, layers: 1, width: 2, stack: nondeterministic}
  transformer:
    {type: transformer, layers: 2, width: 4, heads: 1, tuning: {search: grid, batch_tokens: [256, 512]}}
training: {epochs: 2}
seeds: [1]
contrasts: [[000, 001], [lstm, transformer]]
"""
CODE = """\
def question(text):
    return text.endswith("?")


def weeks(text):
    return None if "eight" in text else text.replace("days", "weeks")


def bigram(vocabulary, width):
    from torch import nn

    return nn.Sequential(nn.Embedding(vocabulary, width), nn.Linear(width, vocabulary))
"""
ADJECTIVES, NUMERALS = ["good", "odd", "long", "calm", "dull"], ["two", "eight", "five"]
CLASSES = f"classes:\n  adjective: {{word: {ADJECTIVES}}}\n  numeral: {{word: {NUMERALS}}}\n"
FILES = {
    "edits.yaml": EDITS,
    "tokenizers.yaml": TOKENIZERS,
    "grammar.yaml": GRAMMAR,
    "mine.py": CODE,
    "span.yaml": f"name: span\n{CLASSES}pattern:\n  - adjective: adjective\n  - numeral: numeral\n"
    "examples: {positive: [good two]}\n",
    "counted.yaml": f"name: counted\n{CLASSES}pattern:\n  - numeral: numeral\n  - noun: word=days\n"
    "examples: {positive: [two days]}\n",
    "templates.yaml": "templates: ['nobody {verb} {what}']\nwords: {verb: [ate, hid], what: [figs, nuts]}\n",
    "extra.csv": "sentence\nzebras graze\nyaks doze\n",
    "ratings.csv": "item,rating\n1,5\n2,3\n",
    "held-out.txt": "we saw cats\nthey fed old dogs again\n",
}


def phrases():
    rng, lines = random.Random(0), []
    for _ in range(1200):
        adjective, numeral = rng.choice(ADJECTIVES), rng.choice(NUMERALS)
        rest = rng.choices(
            [f"{adjective} {numeral} hours", f"{numeral} days", "it", f"{rng.randrange(999)} pounds"],
            [2, 1, 8, 8],
        )
        lines.append(f"{rng.choice(['We', 'You', 'They also'])} spent {rest[0]}{rng.choice('.....?')}")
    return "\n".join(lines)


def main():
    if ARCHIVE.exists():
        sys.exit(f"{ARCHIVE} exists already.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_studies(folder)
        write_pretrained(folder)
        shutil.copy(locate("grammar", "six-orders"), folder)  # So that no path of the checkout is stored.
        for file, text in (FILES | {"phrases.txt": phrases()}).items():
            (folder / file).write_text(text)
        for study in ("edits", "tokenizers", "grammar"):
            subprocess.run(command(f"{study}.yaml", study), cwd=folder, check=True)
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(folder, ".", filter=anonymous)


if __name__ == "__main__":
    main()
