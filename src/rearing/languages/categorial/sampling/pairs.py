"""Draws minimal pairs: a sentence, and its twin with two words exchanged or one replaced."""

from collections import Counter
from random import Random

import pandas as pd

from rearing.errors import InputError
from rearing.languages.categorial import limits
from rearing.languages.categorial.language import Language
from rearing.languages.categorial.sampling.filling import Exhausted, Filler, Sentence, streams
from rearing.languages.categorial.sampling.phrases import Template
from rearing.languages.categorial.sampling.twins import Twin


def draw_pairs(
    language: Language, name: str, options: dict[Template, list[Twin]], seed: int, trained: set[Sentence]
) -> pd.DataFrame:
    """The pair set `name`, with the columns item, good, bad and template.

    `options` has its templates and their twins. No good sentence is among those `trained` on. Raises
    Exhausted if the sentences run out.
    """
    grammar = language.grammar
    random, rng = streams(language, seed, name)
    filler = Filler(grammar)
    filler.seen.update(trained)
    items = _Items(language, name, options, random, filler)
    templates = [template for template, _ in items.chosen]
    sentences = filler.fill(templates, rng, items.stand_in, items.make_twin)
    rows = []
    for number, sentence in enumerate(sentences):
        good, bad = " ".join(filler.spell(sentence)), " ".join(items.bad[number])
        rows.append((f"{name}-{number + 1}", good, bad, grammar.show(items.chosen[number][0])))
    return pd.DataFrame(rows, columns=["item", "good", "bad", "template"], dtype=str)


class _Items:
    """The items take the templates in turn, and a template takes its twins in turn."""

    def __init__(
        self,
        language: Language,
        name: str,
        options: dict[Template, list[Twin]],
        random: Random,
        filler: Filler,
    ):
        self._language, self._name, self._random, self._filler = language, name, random, filler
        self._words = list(language.grammar.classes.values())
        self._order = [(template, random.sample(own, len(own))) for template, own in options.items()]
        random.shuffle(self._order)
        self._turns_taken = 0
        self.chosen = [self._next_turn() for _ in range(language.grammar.pairs[name])]
        self.bad: dict[int, list[str]] = {}
        self._verdicts: dict[tuple[Template, ...], bool] = {}
        self._grammatical_twins: Counter[int] = Counter()  # By item.
        self._succeeded: set[tuple[Template, Twin]] = set()

    def _next_turn(self) -> tuple[Template, Twin]:
        lap, index = divmod(self._turns_taken, len(self._order))
        self._turns_taken += 1
        template, own = self._order[index]
        return template, own[lap % len(own)]

    def stand_in(self, number: int) -> Template:
        """Moves an item whose template is used up on to the next that is not."""
        if self._grammatical_twins.pop(number, 0) and self.chosen[number] not in self._succeeded:
            raise self._always_grammatical(number)
        for _ in self._order:
            template, twin = self._next_turn()
            if template not in self._filler.used_up:
                self.chosen[number] = template, twin
                return template
        raise Exhausted(self.chosen[number][0])

    def make_twin(self, number: int, sentence: Sentence) -> bool:
        """Makes the item's bad sentence from this good one, and says whether it is ungrammatical."""
        self.bad[number] = self._edit(self._filler.spell(sentence), *self.chosen[number])
        # A word of two classes, such as `sheep`, can rescue a twin whose template is ungrammatical.
        if self._language.grammar.shares_words and self._accepts(self.bad[number]):
            self._grammatical_twins[number] += 1
            if self._grammatical_twins[number] >= limits.GRAMMATICAL_TWINS:
                raise self._always_grammatical(number)
            return False
        self._succeeded.add(self.chosen[number])
        return True

    def _edit(self, sentence: list[str], template: Template, twin: Twin) -> list[str]:
        if len(twin.changed) == 2:
            first, second = twin.changed
            sentence[first], sentence[second] = sentence[second], sentence[first]
            return sentence
        (position,) = twin.changed
        old, new = self._words[template[position]], self._words[twin.template[position]]
        if len(old) == len(new):  # A paradigm, in which `sleeps` gives way to `sleep` and not to `run`.
            sentence[position] = new[old.index(sentence[position])]
        else:
            sentence[position] = self._random.choice(new)
        return sentence

    def _accepts(self, words: list[str]) -> bool:
        """Sentences whose words have the same classes have one verdict, so they are parsed once."""
        classes = self._language.grammar.classes_in(words)
        if classes not in self._verdicts:
            self._verdicts[classes] = self._language.accepts(words)
        return self._verdicts[classes]

    def _always_grammatical(self, number: int) -> InputError:
        grammar, bad = self._language.grammar, self.bad[number]
        shared = []
        for word in dict.fromkeys(bad):
            classes = [grammar.class_names[index] for index in grammar.classes_of[word]]
            if len(classes) > 1:
                shared.append(f"'{word}' is in {' and '.join(classes)}")
        return grammar.document.error(
            ("pairs", self._name),
            f"every twin that was drawn for '{grammar.show(self.chosen[number][0])}' is grammatical in "
            f"language {self._language.code}, such as '{' '.join(bad)}'. A word of several classes makes "
            f"it so: {', '.join(shared)}. Choose another edit, or give the pair set `templates` whose "
            "twins are ungrammatical.",
        )
