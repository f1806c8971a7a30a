"""The sources that a study names, each checked once, and the text that a corpus takes from them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rearing.files import seal
from rearing.inputs.keyed import keyed_settings
from rearing.inputs.references import Scope
from rearing.sources import Source
from rearing.sources.checked import CheckedSource, Lexicon
from rearing.study.file.corpus import INHERITED, CorpusSection
from rearing.study.file.origin import SOURCE_KEYS, Origin


@dataclass(frozen=True, eq=False)
class Ingredient:
    """One source, under a name and an id that no other in the study has."""

    id: str
    name: str
    wording: str  # For the methods text.
    checked: CheckedSource


@dataclass(frozen=True)
class Unedited:
    """A corpus before any edit: one source or a mixture, whole or cut to a number of tokens."""

    ingredients: tuple[Ingredient, ...]
    shares: tuple[float, ...] = (1.0,)  # They add up to 1.
    tokens: int | None = None

    @property
    def single(self) -> CheckedSource | None:
        """Its source, unless it is a mixture."""
        return self.ingredients[0].checked if len(self.ingredients) == 1 else None

    @property
    def is_drawn(self) -> bool:
        """Whether its lines are drawn from its sources by a count of tokens."""
        return self.single is None or self.tokens is not None

    @property
    def language(self) -> Lexicon | None:
        """Its source's lexicon, if it is one generated language, whole or in part."""
        return self.single.lexicon if self.single else None

    @property
    def lexicon(self) -> Lexicon | None:
        """That of its source, if it can be trained on in the source's own tokens."""
        return None if self.is_drawn else self.language

    @property
    def is_few(self) -> bool:
        """Whether it is only a few sentences."""
        return all(one.checked.is_few for one in self.ingredients)

    @property
    def holds_out(self) -> bool:
        """Whether its validation text is held out of its training text."""
        return all(one.checked.holds_out for one in self.ingredients)

    @property
    def size_asked(self) -> tuple[object, ...]:
        """What the study file says of its size. It is empty if the file says nothing."""
        if self.tokens:
            return (self.tokens, "tokens")
        return tuple(one.checked.size_asked for one in self.ingredients if one.checked.size_asked)

    @property
    def name(self) -> str:
        name = " + ".join(ingredient.name for ingredient in self.ingredients)
        if self.single is None:
            name += f" ({':'.join(f'{100 * share:g}' for share in self.shares)})"
        return f"{self.tokens:,} tokens of {name}" if self.tokens else name

    @property
    def validation_id(self) -> str:
        """Equal for two that have the same validation text."""
        ids = [one.checked.validation_id or one.id for one in self.ingredients]
        return (ids[0] if self.single else seal([[one.id for one in self.ingredients], self.shares]))[:12]


@dataclass
class Ingredients:
    """Checks the sources of one study. Sources that are alike become one `Ingredient`."""

    corpus: CorpusSection
    corpus_scope: Scope
    inherited: set[str] = field(default_factory=set)  # The keys of `corpus` that some source has taken.
    _by_id: dict[str, Ingredient] = field(default_factory=dict)
    _names: Counter[str] = field(default_factory=Counter)
    _wordings: Counter[tuple[str, str]] = field(default_factory=Counter)
    _by_settings: dict[str, list[Ingredient]] = field(default_factory=dict)

    def unedited(self, origin: Origin, scope: Scope) -> Unedited:
        """The text that a condition or a phase names, or else the corpus's."""
        tokens = origin.train_tokens or self.corpus.train_tokens
        if not origin.names_text:
            if not self.corpus.names_text:
                keys = ", ".join(f"`{key}`" for key in SOURCE_KEYS)
                raise scope.error(f"there is no text to learn from. Give this, or `corpus`, one of {keys}.")
            origin, scope = self.corpus, self.corpus_scope
        if origin.source is not None:
            return Unedited((self._only(origin.source, scope),), tokens=tokens)
        total = sum(part.share for part in origin.mix)
        shares: dict[Ingredient, float] = {}
        for index, part in enumerate(origin.mix):
            if part.source is not None:
                ingredient = self._only(part.source, scope.within("mix", index))
            elif self.corpus.source is not None:
                ingredient = self._only(self.corpus.source, self.corpus_scope)
            else:
                fault = f"each part of a mixture needs one of the keys {', '.join(SOURCE_KEYS)}"
                raise scope.error(f"{fault}, unless `corpus` has one. Add it.", "mix", index)
            if ingredient in shares:
                raise scope.error("this source is in the mixture twice. Keep one.", "mix", index)
            if part.share:  # A sweep of shares may start at 0.
                shares[ingredient] = part.share / total
        return Unedited(tuple(shares), tuple(shares.values()), tokens)

    def each_of(self, source: Source, scope: Scope) -> list[Ingredient]:
        """All the texts that a source stands for, as a grammar does for its languages."""
        source = self._with_inherited(source)
        settings = source.model_dump_json()
        if settings not in self._by_settings:
            self._by_settings[settings] = list(map(self._ingredient, source.check(scope.within())))
        return self._by_settings[settings]

    def _only(self, source: Source, scope: Scope) -> Ingredient:
        first, *others = self.each_of(source, scope)
        if others:
            fix = f"Choose one, as in `languages: {first.checked.condition}`."
            raise scope.error(f"this stands for {len(others) + 1} languages, and a corpus has one. {fix}")
        return first

    def _with_inherited(self, source: Source) -> Source:
        taken: dict[str, Any] = {}
        for key in INHERITED:
            left_out = key in type(source).model_fields and key not in source.model_fields_set
            if left_out and key in self.corpus.model_fields_set:
                taken[key] = getattr(self.corpus, key)
        self.inherited.update(taken)
        return source.model_copy(update=taken)

    def _ingredient(self, checked: CheckedSource) -> Ingredient:
        identity = seal([keyed_settings(checked.source), keyed_settings(checked.named)])
        if identity not in self._by_id:
            self._names[checked.name] += 1
            number = self._names[checked.name]
            name = f"{checked.name} ({number})" if number > 1 else checked.name
            # Two files called train.txt must not read as one text.
            wording = checked.wording
            self._wordings[checked.name, wording] += 1
            if self._wordings[checked.name, wording] > 1:
                wording += f" (the source '{name}')"
            self._by_id[identity] = Ingredient(identity, name, wording, checked)
        return self._by_id[identity]
