import random
from pathlib import Path

import pytest

import rearing
from rearing.corpus.corpus import Corpus, edited_texts
from rearing.study.engine.plan import Plan
from rearing.study.engine.store import Store
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

CODE = """\
def backwards(text):
    return " ".join(reversed(text.split()))

def no_owls(text):
    return None if "owl" in text else text

def shout_dogs(text):
    return text.replace("dogs", "DOGS")

def big(text):
    return "big" in text.split()

def counting(rng, most=5):
    while True:
        size = rng.randint(1, most)
        yield " ".join(["up"] * size + ["down"] * size)
"""
TOY = (
    "{grammar: six-orders, languages: '000', sentences: "
    "{train: 300, validation: 40, short: 40, medium: 0, embedded: 0, transitivity: 0, case: 10}}"
)
DEFAULTS = {
    "models": "{tri: {type: ngram, order: 3}}",
    "tests": "{pairs: {items: items.csv}}",
}


def sentences(count, seed, *slots):
    rng = random.Random(seed)
    return "\n".join(" ".join(filter(None, map(rng.choice, slots))) for _ in range(count)) + "\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, done, no_page):
    monkeypatch.chdir(tmp_path)
    numbers = [str(number) for number in range(60)]
    talk = (["you", "we"], ["see", "want"], numbers, ["", "big", "red"], ["dogs", "balls", "cups"])
    books = (
        ["the lady", "a tall man"],
        ["saw", "had fed"],
        numbers,
        ["", "", "big", "grey"],
        ["dogs", "owls", "hens"],
    )
    Path("talk.txt").write_text(sentences(500, 0, *talk))
    Path("books.txt").write_text(sentences(1500, 1, *books, ["", "at dusk", "on the moor"]))
    Path("mine.py").write_text(CODE)
    rows = [f"{n},the lady saw {n + 70},grey hens,hens grey" for n in range(8)]
    Path("items.csv").write_text("\n".join(["item,prefix,good,bad", *rows]))


def write_study(corpus, keys):
    shared = "validation_words: 300, tokenizer: {vocabulary: 400}"
    entries = {
        "corpus": corpus
        if corpus.startswith(("{", "TOY"))
        else f"{{{', '.join(filter(None, [corpus, shared]))}}}"
    }
    lines = []
    for key, value in {**entries, **DEFAULTS, **keys}.items():
        if isinstance(value, dict):
            lines += [f"{key}:", *(f"  {name}: {entry}" for name, entry in value.items())]
        else:
            lines.append(f"{key}: {value}")
    Path("study.yaml").write_text("\n".join(lines).replace("TOY", TOY), encoding="utf-8")
    return "study.yaml"


@pytest.fixture
def run():
    """Writes a study and runs it. Unless it is in braces, `corpus` gets a small tokenizer."""
    return lambda corpus, out="out", **keys: rearing.run(write_study(corpus, keys), out)


@pytest.fixture
def plan():
    return lambda corpus, **keys: make_plan(load_study(write_study(corpus, keys)))


@pytest.fixture
def stored():
    """The training lines and the corpus that a condition of the last run ends on."""

    def read(condition, out="out"):
        saved = Plan.load(Path(out))
        results, facts = Store(Path(out)).results(saved), saved.conditions[condition][-1]

        def path(need):
            return need and results[need[0]].folder / need[1]

        edit = path([facts.edit, "corpus"])
        texts, order = edited_texts(path(saved.steps[facts.verify].needs["text"]), edit)
        return list(texts.take(order)), Corpus(path(facts.tokens), edit, path(facts.validation))

    return read
