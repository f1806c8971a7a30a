"""Reads what is to be drawn: the transformations, the sets and the pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rearing.errors import InputError, choices
from rearing.inputs.yamlfile import Document, Place
from rearing.languages.drawn import DEFAULT_SIZES, MOST_SENTENCES, TRAIN, VALIDATION
from rearing.languages.weighted import limits
from rearing.languages.weighted.grammar import Recipe, Transform, Twins
from rearing.languages.weighted.paths import Path, read_path
from rearing.languages.weighted.reading.schema import Change, DataSet, Drawing, WeightedFile
from rearing.languages.weighted.rules import Rule, Word
from rearing.languages.weighted.trees import Movement


@dataclass(frozen=True)
class RecipeReader:
    """`lengths` hold for each set that gives none of its own."""

    spec: WeightedFile
    document: Document
    rules: Sequence[Rule]
    start: str
    lengths: tuple[int, int] | None

    @cached_property
    def transforms(self) -> dict[str, Transform]:
        """By name, which is also the word between a source and its target."""
        transforms = {}
        for name, written in self.spec.transformations.items():
            place = ("transformations", name)
            if any(Word(name) in rule.right for rule in self.rules):
                message = f"'{name}' is a word of the rules, so it cannot part source from target. Rename it."
                raise self.document.error(place, message)
            rivals = {
                key: self._movement(one, (*place, "rivals", key)) for key, one in written.rivals.items()
            }
            transforms[name] = Transform(name, self._movement(written, place), rivals)
        return transforms

    @cached_property
    def _written_sets(self) -> dict[str, DataSet]:
        """There is always training and validation text, and a test set unless the file lists its own sets."""
        implied = (TRAIN, VALIDATION) if self.spec.sets else DEFAULT_SIZES
        return {**dict.fromkeys(implied, DataSet()), **self.spec.sets}

    def sizes(self, overrides: Mapping[str, int]) -> dict[str, int]:
        """Of the sets and the pairs that are not left out."""
        sizes = {}
        for name, entry in self._written_sets.items():
            default = DEFAULT_SIZES.get(name, DEFAULT_SIZES[VALIDATION])
            sizes[name] = default if entry.sentences is None else entry.sentences
        for name, pairs in self.spec.pairs.items():
            if name in sizes:
                raise self.document.error(("pairs", name), "a set has this name too. Rename one.")
            sizes[name] = pairs.items
        for name, size in overrides.items():
            if name not in sizes:
                raise InputError(f"'{name}' is not a set or a pair set. {choices(name, sizes)}")
            if name in self.spec.pairs and size > limits.PAIRS:
                raise InputError(f"{size:,} pairs is over the limit of {limits.PAIRS:,}.")
            sizes[name] = size
        if (total := sum(sizes.values())) > MOST_SENTENCES:
            raise self.document.error(
                ("sets",), f"{total:,} sentences is over the limit of {MOST_SENTENCES:,}."
            )
        return {name: size for name, size in sizes.items() if size}

    def sets(self) -> dict[str, list[Recipe]]:
        """Each set's recipes. Validation is drawn as training is, unless the file says otherwise."""
        sets = {name: self._mix(entry, ("sets", name)) for name, entry in self._written_sets.items()}
        if self._written_sets[VALIDATION].model_fields_set <= {"sentences"}:
            sets[VALIDATION] = sets[TRAIN]
        return sets

    def pairs(self) -> dict[str, Twins]:
        """How each set of pairs is drawn."""
        pairs: dict[str, Twins] = {}
        with_words = dict.fromkeys(rule.left for rule in self.rules if rule.word)
        for name, entry in self.spec.pairs.items():
            place = ("pairs", name)
            recipe, replaced = self._recipe([(entry, place)]), {}
            if recipe.transform and not recipe.transform.rivals:
                message = f"'{entry.transform}' has no `rivals` to set its target against. Give it one."
                raise self.document.error((*place, "transform"), message)
            if entry.rivals:
                recipe = self._against(recipe, entry.rivals, (*place, "rivals"))
            for text, symbol in entry.replace.items():
                if symbol not in with_words:
                    message = f"'{symbol}' has no rule that gives one word. {choices(symbol, with_words)}"
                    raise self.document.error((*place, "replace", text), message)
                replaced[self._path(text, (*place, "replace", text))] = symbol
            reversed_ = tuple(self._path(text, (*place, "reverse")) for text in entry.reverse)
            pairs[name] = Twins(recipe, replaced, reversed_, entry.first_word)
        taken = set(self._written_sets)
        for name, twins in pairs.items():
            for test in twins.tests(name):
                if test in taken:
                    raise self.document.error(("pairs", name), f"two tests are named '{test}'. Rename one.")
                taken.add(test)
        return pairs

    def _against(self, recipe: Recipe, names: list[str], place: Place) -> Recipe:
        """The recipe, with only these rivals."""
        assert recipe.transform, "the schema has made sure"
        known = recipe.transform.rivals
        for name in names:
            if name not in known:
                raise self.document.error(place, f"there is no rival '{name}'. {choices(name, known)}")
        return replace(
            recipe, transform=replace(recipe.transform, rivals={name: known[name] for name in names})
        )

    def _mix(self, entry: DataSet, place: Place) -> list[Recipe]:
        total, recipes = sum(part.share for part in entry.mix), []
        for number, part in enumerate(entry.mix):
            recipe = self._recipe([(entry, place), (part, (*place, "mix", number))])
            recipes.append(replace(recipe, share=part.share / total))
        return recipes or [self._recipe([(entry, place)])]

    def _recipe(self, layers: list[tuple[Drawing, Place]]) -> Recipe:
        """From a set, and then from a part of its mix."""
        lengths, transform = self.lengths, None
        withheld: list[Path] = []
        required: list[Path] = []
        for entry, place in layers:
            lengths = entry.lengths or lengths
            withheld += [self._path(text, (*place, "withhold")) for text in entry.withhold]
            required += [self._path(text, (*place, "require")) for text in entry.require]
            if entry.transform is not None:
                if entry.transform not in self.transforms:
                    known = choices(entry.transform, self.transforms)
                    message = f"'{entry.transform}' is not listed under `transformations`. {known}"
                    raise self.document.error((*place, "transform"), message)
                transform = self.transforms[entry.transform]
        if transform and transform.target.path:  # A tree with nothing to move makes no pair.
            required.append(transform.target.path)
        return Recipe(layers[-1][1], lengths, tuple(withheld), tuple(required), transform)

    def _movement(self, change: Change, place: Place) -> Movement:
        text = change.move or change.copied
        path = self._path(text, (*place, "move" if change.move else "copy")) if text else None
        return Movement(path, bool(change.copied), change.pick == "last", change.to == "end")

    def _path(self, text: str, place: Place) -> Path:
        try:
            return read_path(text, self.rules, self.start)
        except InputError as error:
            raise self.document.error(place, str(error)) from None
