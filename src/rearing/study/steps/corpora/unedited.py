"""Planning each unedited text, and its tokens."""

from dataclasses import dataclass, replace

from rearing.study.engine.plan import Need
from rearing.study.file.ingredients import Ingredient, Unedited
from rearing.study.file.recipes import SHARED, Corpora, Recipe
from rearing.study.steps.corpora.mix import Mix
from rearing.study.steps.corpora.sample import DrawSample, SampledPart
from rearing.study.steps.corpora.source import PlannedSource, plan_sources
from rearing.study.steps.corpora.tokens import Tokenize, plan_tokenizer
from rearing.study.steps.drawing import Drawing

Sources = dict[Ingredient, PlannedSource]


@dataclass(frozen=True)
class PlannedText:
    """An unedited text under one vocabulary. Under `redraw`, only `text` and `tokens` may be one seed's."""

    label: str  # What the names of its steps end in. It is empty in a study of one text.
    text: Need
    tokens: Need
    own_tests: Need | None
    source: Need  # Its validation text, and any trees.
    drawn_from: list[Need]  # The texts whose lines count as trained on, where validation text is held out.
    tokenizer: Need | None = None  # Given under `redraw`, in place of the one beside a seed's tokens.
    numbered_in: tuple[str, ...] = ()  # If it is a seed's sample: the ids of the sources of its lines.


def plan_texts(drawing: Drawing, corpora: Corpora) -> dict[Recipe, PlannedText]:
    """Adds the steps up to the tokens of each corpus's unedited text."""
    sources = plan_sources(drawing, corpora)
    by_vocabulary: dict[str, list[Recipe]] = {}
    for recipe in corpora.recipes:
        by_vocabulary.setdefault(recipe.vocabulary, []).append(recipe)
    several = len({(recipe.unedited, recipe.vocabulary) for recipe in corpora.recipes}) > 1
    planned = {}
    for vocabulary, recipes in by_vocabulary.items():
        labels: dict[Unedited, str] = {}
        for recipe in recipes:
            labels.setdefault(recipe.unedited, f" for {recipe.name}" if several else "")
        if corpora.lexicon_of(recipes[0]):
            texts = {one: _in_own_tokens(label, sources[one.ingredients[0]]) for one, label in labels.items()}
        else:
            texts = _plan_tokens(drawing, corpora, labels, sources, is_shared=vocabulary == SHARED)
        planned.update({recipe: texts[recipe.unedited] for recipe in recipes})
    return planned


def _in_own_tokens(label: str, source: PlannedSource) -> PlannedText:
    assert source.own_tokens, "a source with a lexicon has them"
    text = PlannedText(label, source.text, source.own_tokens, source.own_tests, source.text, [source.text])
    if source.seeds_text and source.seeds_tokens:
        return replace(text, text=source.seeds_text, tokens=source.seeds_tokens, tokenizer=source.own_tokens)
    return text


def _plan_tokens(
    drawing: Drawing, corpora: Corpora, labels: dict[Unedited, str], sources: Sources, is_shared: bool
) -> dict[Unedited, PlannedText]:
    """The texts that share one trained tokenizer."""
    settings = corpora.settings.tokenizer.model_copy(update={"per_condition": False})
    first, *others = labels
    if not others and not first.is_drawn and not _is_redrawn(drawing, first, sources):
        source, label = sources[first.ingredients[0]], labels[first]
        tokens = drawing.add(
            "tokens", f"tokenize text{label}", Tokenize(tokenizer=settings), {"text": source.text}
        ).need()
        return {first: PlannedText(label, source.text, tokens, source.own_tests, source.text, [source.text])}

    ingredients = [one for unedited in labels for one in unedited.ingredients]
    shaping = [one for one in ingredients if not one.checked.is_few] or ingredients
    trained_on = {sources[one].id: sources[one].text for one in shaping}
    whose = "" if is_shared else labels[first]
    tokenizer = plan_tokenizer(drawing.plan, f"train the tokenizer{whose}", settings, trained_on)
    planner = _TextPlanner(drawing, corpora.settings.seed, sources, tokenizer, whose)
    return {unedited: planner.add(unedited, label) for unedited, label in labels.items()}


def _is_redrawn(drawing: Drawing, unedited: Unedited, sources: Sources) -> bool:
    """Whether each seed has a text of its own."""
    sampled = any(one.checked.sample_words or sources[one].seeds_text for one in unedited.ingredients)
    return drawing.seed is not None and (sampled or unedited.is_drawn)


@dataclass(frozen=True)
class _TextPlanner:
    """Plans the texts of a tokenizer that has a step of its own."""

    drawing: Drawing
    seed: int  # The corpus's.
    sources: Sources
    tokenizer: Need
    whose: str  # What the name of the tokenizer's step ends in.

    def add(self, unedited: Unedited, label: str) -> PlannedText:
        parts = [self.sources[one] for one in unedited.ingredients]
        own_tests = parts[0].own_tests if unedited.single else None
        if not _is_redrawn(self.drawing, unedited, self.sources):
            text = self._mix(f"draw text{label}", unedited) if unedited.is_drawn else parts[0].text
            return PlannedText(label, text, self._tokenize(f"text{label}", text), own_tests, text, [text])

        source = parts[0].text
        if not unedited.single:
            source = self._mix(f"draw validation text{label}", unedited, tokens=None, with_training=False)
        if parts[0].seeds_text and not unedited.is_drawn:
            text, numbered_in = parts[0].seeds_text, []
        else:
            text = self._sample(f"draw text{label}", unedited, source)
            numbered_in = [part.id for part in parts]
        tokens, whole = self._tokenize(f"text{label}", text), [part.text for part in parts]
        return PlannedText(label, text, tokens, own_tests, source, whole, self.tokenizer, tuple(numbered_in))

    def _tokenize(self, what: str, text: Need) -> Need:
        needs = {"text": text, "tokenizer": self.tokenizer}
        return self.drawing.add("tokens", f"tokenize {what}", Tokenize(), needs).need()

    def _mix(self, name: str, unedited: Unedited, **changed: object) -> Need:
        names = [one.name for one in unedited.ingredients]
        mix = Mix(names=names, shares=list(unedited.shares), tokens=unedited.tokens, seed=self.seed)
        needs = {f"text:{number}": self.sources[one].text for number, one in enumerate(unedited.ingredients)}
        needs["tokenizer"] = self.tokenizer
        return self.drawing.add("mix", name, mix.model_copy(update=changed), needs).need()

    def _sample(self, name: str, unedited: Unedited, source: Need) -> Need:
        needs, parts = {"source": source}, []
        for number, one in enumerate(unedited.ingredients):
            generated = self.sources[one].seeds_text
            text = needs[f"text:{number}"] = generated or self.sources[one].text
            if unedited.is_drawn:
                needs[f"tokens:{number}"] = self._tokenize(f"all of {one.name}{self.whose}", text)
            seed = self.drawing.seed_for("sample", one.checked.seed)
            parts.append(SampledPart(words=one.checked.sample_words, seed=seed, generated=bool(generated)))
        sample = DrawSample(
            names=[one.name for one in unedited.ingredients],
            shares=list(unedited.shares),
            tokens=unedited.tokens,
            seed=self.drawing.seed_for("mixture", self.seed),
            parts=parts,
        )
        return self.drawing.add("sample", name, sample, needs, draws=True).need()
