"""Planning each unedited text, and its tokens."""

from dataclasses import dataclass

from rearing.study.engine.plan import Need, Plan
from rearing.study.file.ingredients import Ingredient, Unedited
from rearing.study.file.recipes import SHARED, Corpora, Recipe
from rearing.study.steps.corpora.mix import Mix
from rearing.study.steps.corpora.source import PlannedSource, plan_source, source_step_name
from rearing.study.steps.corpora.tokens import Tokenize, plan_tokenizer


@dataclass(frozen=True)
class PlannedText:
    """An unedited text under one vocabulary."""

    label: str  # What the names of its steps end in. It is empty in a study of one text.
    text: Need
    tokens: Need
    own_tests: Need | None


def plan_texts(plan: Plan, corpora: Corpora) -> dict[Recipe, PlannedText]:
    """Adds the steps up to the tokens of each corpus's unedited text."""
    sources = {one: plan_source(plan, source_step_name(one, corpora), one) for one in corpora.ingredients}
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
            texts = _plan_tokens(plan, corpora, labels, sources, is_shared=vocabulary == SHARED)
        planned.update({recipe: texts[recipe.unedited] for recipe in recipes})
    return planned


def _in_own_tokens(label: str, source: PlannedSource) -> PlannedText:
    assert source.own_tokens, "a source with a lexicon has them"
    return PlannedText(label, source.text, source.own_tokens, source.own_tests)


def _plan_tokens(
    plan: Plan,
    corpora: Corpora,
    labels: dict[Unedited, str],
    sources: dict[Ingredient, PlannedSource],
    is_shared: bool,
) -> dict[Unedited, PlannedText]:
    """The texts that share one trained tokenizer."""
    settings = corpora.settings.tokenizer.model_copy(update={"per_condition": False})
    first, *others = labels
    if not others and not first.is_drawn:
        source, label = sources[first.ingredients[0]], labels[first]
        tokens = plan.add(
            "tokens", f"tokenize text{label}", Tokenize(tokenizer=settings), {"text": source.text}
        )
        return {first: PlannedText(label, source.text, tokens.need(), source.own_tests)}

    trained_on = {one.id: sources[one].text for unedited in labels for one in unedited.ingredients}
    name = "train the tokenizer" if is_shared else f"train the tokenizer{labels[first]}"
    tokenizer = plan_tokenizer(plan, name, settings, trained_on)
    planned = {}
    for unedited, label in labels.items():
        parts = [sources[one] for one in unedited.ingredients]
        text = parts[0].text
        if unedited.is_drawn:
            names = [one.name for one in unedited.ingredients]
            mix = Mix(
                names=names, shares=list(unedited.shares), tokens=unedited.tokens, seed=corpora.settings.seed
            )
            needs = {f"text:{number}": part.text for number, part in enumerate(parts)}
            text = plan.add("mix", f"draw text{label}", mix, {**needs, "tokenizer": tokenizer}).need()
        tokens = plan.add(
            "tokens", f"tokenize text{label}", Tokenize(), {"text": text, "tokenizer": tokenizer}
        )
        planned[unedited] = PlannedText(
            label, text, tokens.need(), parts[0].own_tests if unedited.single else None
        )
    return planned
