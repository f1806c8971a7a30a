"""Draws pairs: a sentence and an ungrammatical twin, or a prompt with a target and rivals that differ."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random

import numpy as np

from rearing.languages.drawn import Sentences, seed_of
from rearing.languages.weighted import limits
from rearing.languages.weighted.language import Language
from rearing.languages.weighted.sampling.sets import Row, rows_of
from rearing.languages.weighted.trees import Tree, Trees

_AT_ONCE = 250  # Trees.
_KNOWN = "were in training or among the items already. Ask for fewer `items`, or give the rules more words"
_NO_PLACE = "had no place for the change. Check its path, or `require` the structure"
_GRAMMATICAL = "had a twin that is grammatical too. Choose another change, or `require` what makes it wrong"
_NO_DIFFERENCE = "had a rival that agrees with the target. `require` the structure in which they differ"
Candidate = Row | str  # Or why a tree gives none.


def draw_pairs(language: Language, name: str, seed: int, trained: set[str]) -> list[Row]:
    """Distinct items, none of them `trained` on. A row has `good` and `bad`, or a prompt and outputs."""
    grammar = language.grammar
    vocabulary, recipe = list(grammar.classes), grammar.pairs[name].recipe
    rng, maker = np.random.default_rng(seed_of(seed, name)), _Maker(language, name, seed)
    items: dict[str, Row] = {}
    failures: Counter[str] = Counter()  # Since the last item.
    while failures.total() < limits.FRUITLESS:
        for row in maker.candidates(language.draw(recipe, rng, _AT_ONCE)):
            if isinstance(row, str):
                failures[row] += 1
                continue
            line = " ".join(vocabulary[word] for word in row.get("good") or row["prompt"] + row["target"])
            if line in trained or line in items:
                failures[_KNOWN] += 1
                continue
            items[line] = row
            failures.clear()
            if len(items) == grammar.sizes[name]:
                return list(items.values())
    # A sentence that was known would have made an item, so the others are not the cause.
    cause = _KNOWN if failures[_KNOWN] else _GRAMMATICAL if failures[_GRAMMATICAL] else max(failures)
    raise grammar.document.error(
        ("pairs", name),
        f"only {len(items):,} of {grammar.sizes[name]:,} items were found in language {language.code}. "
        f"Of the next {failures.total():,} sentences, {failures[cause]:,} {cause}.",
    )


class _Maker:
    """Makes a candidate of each tree."""

    def __init__(self, language: Language, name: str, seed: int):
        self.language, self.twins = language, language.grammar.pairs[name]
        self.random = Random(seed_of(seed, name, "twins")).random
        self.words: dict[str, list[int]] = defaultdict(list)  # By symbol.
        for rule in language.grammar.rules:
            if rule.word and rule.is_in_force(language.on):
                self.words[rule.left].append(language.grammar.word_numbers[rule.word])

    def candidates(self, trees: Trees) -> Iterator[Candidate]:
        if self.twins.recipe.transform:
            yield from map(self._if_deciding, rows_of(self.language, self.twins.recipe, trees, True))
            return
        made = [(tree.words, self._twin(tree)) for tree in trees]
        logprobs = iter(self.language.logprobs(Sentences.of([bad for _, bad in made if bad])))
        for good, bad in made:
            if not bad:
                yield _NO_PLACE
            else:
                yield {"good": good, "bad": bad} if next(logprobs) == -np.inf else _GRAMMATICAL

    def _if_deciding(self, row: Row) -> Candidate:
        judged = slice(1 if self.twins.first_word else None)
        rivals = [words[judged] for name, words in row.items() if name not in ("prompt", "target")]
        return _NO_DIFFERENCE if row["target"][judged] in rivals else row

    def _twin(self, tree: Tree) -> list[int]:
        """The words after one change, at a random one of its places. There are none if it has no place."""
        places: list[tuple[int, str | None]] = []
        for path, symbol in self.twins.replaced.items():
            places += [
                (node, symbol) for node in tree.find(path) if tree.rules[node].word and self.words[symbol]
            ]
        for path in self.twins.reversed:
            places += [(node, None) for node in tree.find(path) if len(tree.rules[node].right) > 1]
        if not places:
            return []
        node, new_symbol = places[int(self.random() * len(places))]
        if new_symbol is None:
            return tree.with_reversed(node)
        words, position = list(tree.words), tree.starts[node]
        old, new = self.words[tree.rules[node].left], self.words[new_symbol]
        # In a paradigm, `sleeps` gives way to `sleep` and not to `run`.
        words[position] = new[
            old.index(words[position]) if len(old) == len(new) else int(self.random() * len(new))
        ]
        return words
