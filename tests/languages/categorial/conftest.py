import re
from pathlib import Path

import pytest

from rearing.inputs.presets import locate
from rearing.languages.categorial.load import load_grammar


@pytest.fixture(scope="session")
def cross_serial():
    return load_grammar(locate("grammar", "cross-serial"))


@pytest.fixture(scope="session")
def english():
    return load_grammar(Path(__file__).with_name("english.yaml")).language("0")


@pytest.fixture(scope="session")
def agreement():
    """The text of the example in the docs."""
    page = (Path(__file__).parents[3] / "docs" / "grammars.md").read_text(encoding="utf-8")
    return re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]


@pytest.fixture
def load(tmp_path):
    def load(text, **overrides):
        path = tmp_path / "grammar.yaml"
        path.write_text(text, encoding="utf-8")
        return load_grammar(path, **overrides)

    return load


@pytest.fixture
def random_grammar(load):
    """Four classes with random categories. `nested` is the chance that an argument has a slash."""

    def make(random, rules, nested, marks=("",), conjunction=False):
        def category(arity, nested):
            text = random.choice("SSA")
            for _ in range(arity):
                argument = category(1, 0) if random.random() < nested else random.choice("SAA")
                text = "(" + text + random.choice("/\\") + random.choice(marks) + argument + ")"
            return text

        entries = [["A"]] + [
            [category(random.choice([1, 1, 2]), nested) for _ in range(random.choice([1, 2]))]
            for _ in range(3)
        ]
        entries += [["C"]] * conjunction
        classes = "".join(
            f"  c{i}: {{words: 1, category: [{', '.join(e)}]}}\n" for i, e in enumerate(entries)
        )
        return load(f"atoms: [S, A, C]\nclasses:\n{classes}rules: {rules}").language("0")

    return make
