import random

import pytest

STUDY = """\
corpus:
  text: text
  pipeline: blank:en
  validation_words: 200
  tokenizer: {vocabulary: 300}
conditions:
  original: []
  removed: [{remove: very.yaml}]
  enriched: [{inject: extra.txt, times: 3}]
models:
  rnn: {type: rnn, width: 8, layers: 1}
training: {block_length: 16, batch_tokens: 512, learning_rate: 0.02, validate_every: 200}
seeds: [1]
tests:
  order: {items: items.csv, metric: slor, search: phrase}
contrasts: [[original, removed]]
"""
CONSTRUCTION = """\
name: very
pattern:
  - degree: word=very
  - adjective: word=big
examples:
  positive: [a very big dog]
  negative: [a big dog]
"""
ITEMS = """\
item,prefix,good,bad
007,we saw,very big fish,big very fish
no,we saw,very old fish,old very fish
nan,we fed,the cats today,cats the today
seen,we saw,Very Big hens,big very hens
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A small study of natural text. The working folder is elsewhere."""
    folder, rng = tmp_path / "project", random.Random(0)
    (folder / "text").mkdir(parents=True)
    parts = [
        ["we saw", "they fed", "I like"],
        ["", "very big ", "old ", "big "],
        ["cats", "dogs", "a horse"],
        ["", " again"],
    ]
    lines = ["{} {}{}{}".format(*map(rng.choice, parts)) for _ in range(600)]
    (folder / "text" / "a.txt").write_text("\n".join(lines))
    files = {"very.yaml": CONSTRUCTION, "items.csv": ITEMS, "extra.txt": "two very big hens!\nvery big\n"}
    for name, text in (files | {"study.yaml": STUDY}).items():
        (folder / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return folder / "study.yaml"


@pytest.fixture
def edit():
    def replace(path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return replace


@pytest.fixture
def no_page(monkeypatch):
    """Drawing takes longer than these studies do."""
    monkeypatch.setattr("rearing.study.results.publish.write_report", lambda *arguments: None)
