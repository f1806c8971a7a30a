"""How often two random removals of real text are found to differ, which should be once in twenty.

    python benchmarks/null_removals.py TEXT ITEMS --out runs/null-removals

Twenty conditions each lose a fifth of 100,000 words at random, under `redraw` and with three seeds. Each is
set against the next four, which makes 80 pairs. ITEMS is any test, such as a set of BLiMP.
"""

import argparse
from itertools import product
from pathlib import Path

import yaml

import rearing

CONDITIONS, NEIGHBOURS = 20, 4
MODELS = {"trigram": {"type": "ngram", "order": 3}, "gpt": {"type": "gpt", "size": "tiny"}}
OUTCOMES = {"accuracy": "pairs", "margin": "pairs", "score": "pairs", "loss": "validation"}


def study(text, items):
    names = [f"random-{number}" for number in range(CONDITIONS)]
    questions = {}
    for model, outcome, first, step in product(MODELS, OUTCOMES, range(CONDITIONS), range(1, NEIGHBOURS + 1)):
        pair = [names[first], names[(first + step) % CONDITIONS]]
        asked = {"compare": pair, "model": model, "test": OUTCOMES[outcome], "outcome": outcome}
        questions[" ".join([model, outcome, *pair])] = asked
    return {
        "corpus": {
            "text": str(text.absolute()),
            "train_words": 100_000,
            "validation_words": 5000,
            "tokenizer": {"vocabulary": 2048, "lowercase": True},
            "redraw": True,
        },
        "conditions": {
            name: [{"remove_random": {"tokens": 30_000, "seed": seed}}] for seed, name in enumerate(names)
        },
        "models": MODELS,
        "tests": {"pairs": {"items": str(items.absolute())}},
        "questions": questions,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("items", type=Path)
    parser.add_argument("--out", type=Path, default=Path("runs/null-removals"))
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    path = options.out / "study.yaml"
    path.write_text(yaml.safe_dump(study(options.text, options.items)))
    answers = rearing.run(path, options.out / "study", jobs=options.jobs)["answers"]
    assert answers["p"].notna().all(), answers["note"].unique()
    false = (
        (answers["p"] < 0.05)
        .groupby([answers["question"].str.split().str[0], answers["outcome"]])
        .agg(["sum", "size"])
    )
    print(f"| model | {' | '.join(OUTCOMES)} | all |\n|---|{'--:|' * (len(OUTCOMES) + 1)}")
    for model in MODELS:
        own = false.loc[model]
        each = [f"{own['sum'][outcome]} of {own['size'][outcome]}" for outcome in OUTCOMES]
        print(f"| {model} | {' | '.join(each)} | {own['sum'].sum() / own['size'].sum():.1%} |")


if __name__ == "__main__":
    main()
