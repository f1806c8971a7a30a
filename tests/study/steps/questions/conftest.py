import random
from itertools import product

import pytest
import yaml

STUDY = """\
corpus:
  text: text.txt
  pipeline: blank:en
  validation_words: 150
  tokenizer: {vocabulary: 290}
sweep: {dose: [1, 4, 16]}
conditions:
  none: []
  dose-$dose: [{inject: extra.txt, times: $dose}]
models:
  rnn: {type: rnn, width: 8, layers: 1}
  bigram: {type: ngram, order: 2}
training:
  {block_length: 32, batch_tokens: 512, learning_rate: 0.03, epochs: 2, validate_every: 40, snapshots: [3, 6]}
tests:
  order: {items: order.csv, cluster: adjective, search: none}
  liking: {items: order.csv, variants: [good, bad_swap], search: none}
  gaps: {items: gaps.csv, factors: [filler, gap], regions: [start, wh, verb, end], search: none}
  held: {perplexity: held.txt}
contrasts: [[dose-16, none]]
"""
ADJECTIVES, NOUNS = ["big", "old", "red", "wet", "sad", "hot"], ["cats", "dogs", "hens", "a horse"]


@pytest.fixture
def asking(tmp_path, monkeypatch):
    """Writes a small study with these questions, and gives its path."""
    rng = random.Random(0)
    parts = [
        ["we saw", "they fed", "I like"],
        ["", *(f"{word} " for word in ADJECTIVES)],
        NOUNS,
        ["", " again"],
    ]
    text = ["{} {}{}{}".format(*map(rng.choice, parts)) for _ in range(500)]
    order = ["item,prefix,good,bad_swap,bad_drop,adjective,length,animal"]
    for number, (adjective, noun) in enumerate(product(ADJECTIVES, NOUNS)):
        variants = f"very {adjective} {noun},{adjective} very {noun},very {noun}"
        columns = f"{adjective},{len(noun) + number % 3},{'pet' if 's' in noun[3] else 'farm'}"
        order.append(f"{number},we saw,{variants},{columns}")
    gaps = ["item,filler,gap,start,wh,verb,end"]
    for (number, noun), wh, gap in product(enumerate(NOUNS), ("what", "that"), ("gap", "nogap")):
        gaps.append(
            f"{number},{wh},{gap},I like {noun},{wh},they fed,{'again' if gap == 'gap' else 'cats again'}"
        )
    files = {
        "text.txt": text,
        "extra.txt": ["they fed very big cows", "I like very old pigs"],
        "held.txt": [
            f"you saw {'very ' * (len(noun) % 3)}{word} {noun}" for word, noun in product(ADJECTIVES, NOUNS)
        ],
        "order.csv": order,
        "gaps.csv": gaps,
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    monkeypatch.chdir(tmp_path)

    def write(**questions):
        (tmp_path / "study.yaml").write_text(
            STUDY + yaml.safe_dump({"questions": questions}, sort_keys=False)
        )
        return tmp_path / "study.yaml"

    return write
