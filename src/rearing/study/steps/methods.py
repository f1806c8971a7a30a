"""Sentences for the methods text on the corpora, as the study file states them."""

from collections.abc import Iterator, Sequence

from rearing.report.wording import count, listing
from rearing.study.file.ingredients import Ingredient, Unedited
from rearing.study.file.recipes import SHARED, CheckedPhase, Corpora, PlacedEdit
from rearing.study.steps.continuing.teaching import new_words_clause

_MOST = 40  # Conditions that are named or described one by one.


def corpus_wording(corpora: Corpora, all_continued: bool = False) -> list[str]:
    """The sources, the tokenizer, the edits and the phases, in that order.

    If the models are `all_continued`, none of them reads the study's tokens.
    """
    if not corpora.conditions:
        return []
    sentences = [*_sources(corpora), _tokenizer(corpora)]
    if all_continued:
        sentences[-1] = f"Only in measuring the corpora, {sentences[-1][0].lower()}{sentences[-1][1:]}"
    if first_edits := corpora.last[0].first_edits:
        sentences.append(f"In {_where_first_edits(corpora)}, first {_edits(first_edits)}.")
    described = []
    for name, phases in corpora.conditions.items():
        if len(phases) > 1:
            each = [f"({number + 1}) {_phase(corpora, phases, number)}" for number in range(len(phases))]
            described.append(
                f"In '{name}', networks were trained in {count(len(phases), 'phase')}: {'; '.join(each)}."
            )
        elif phases[0].settings.own_training() or phases[0].settings.freeze or phases[0].settings.new_words:
            described.append(f"In '{name}', networks were trained on {_phase(corpora, phases, 0)}.")
        elif phases[0].recipe.own_edits:
            described.append(f"In '{name}', {_edits(phases[0].recipe.own_edits)}.")
    if len(described) > _MOST:
        described[_MOST:] = [f"The manifest gives the other {count(len(described) - _MOST, 'condition')}."]
    if corpora.settings.redraw:
        described.append(
            "Every random choice in the making of a training text, its sample included, was made afresh for "
            "each seed. Within a seed, conditions of one source shared their sample. The validation text, "
            "the tokenizer and the tests were the same for all seeds."
        )
    if corpora.rewords_tests:
        described.append(
            "Where an edit left an item's variants with no common prefix, every model scored them as whole "
            "sentences."
        )
    return sentences + described


def _where_first_edits(corpora: Corpora) -> str:
    if any(recipe.vocabulary != SHARED for recipe in corpora.recipes):
        return "every condition and phase, but for those with a vocabulary of their own"
    has_phases = any(len(phases) > 1 for phases in corpora.conditions.values())
    return "every phase of every condition" if has_phases else "every condition"


def _sources(corpora: Corpora) -> Iterator[str]:
    single = {name: phases[0] for name, phases in corpora.conditions.items() if len(phases) == 1}
    by_wording: dict[str, list[str]] = {}
    for name, phase in single.items():
        by_wording.setdefault(_unedited(phase.recipe.unedited), []).append(f"'{name}'")
    for wording, names in by_wording.items():
        whose = "" if len(names) == len(corpora.conditions) else f" of {listing(names, _MOST)}"
        yield f"The corpus{whose} was {wording}."


def _unedited(unedited: Unedited) -> str:
    wordings = [ingredient.wording for ingredient in unedited.ingredients]
    whole = wordings[0]
    if not unedited.single:
        parts = [
            f"{100 * share:.4g}% of its tokens from {one}"
            for share, one in zip(unedited.shares, wordings, strict=True)
        ]
        whole = f"a mixture, with {'; and '.join(parts)}"
    return f"a random sample of {unedited.tokens:,} tokens of {whole}" if unedited.tokens else whole


def _tokenizer(corpora: Corpora) -> str:
    if corpora.own_tokens:
        return "Whole words were the tokens."
    tokenizer = corpora.settings.tokenizer
    sources: set[Ingredient] = set()
    for recipe in corpora.recipes:
        if recipe.vocabulary == SHARED:
            sources.update(recipe.unedited.ingredients)
    shaping = {one for one in sources if not one.checked.is_few} or sources
    if tokenizer.per_condition:
        trained = "on each condition"
    elif len(shaping) > 1:
        trained = "once on the unedited text of all the sources, in equal parts"
    else:
        trained = "once on the unedited text"
    if shaping != sources and not tokenizer.per_condition:
        trained += ", without the examples"
    if corpora.settings.redraw and any(one.checked.sample_words for one in sources):
        trained += ", before any sample was taken"
    return f"The tokens were those of {tokenizer.describe()}, trained {trained}."


def _edits(edits: Sequence[PlacedEdit]) -> str:
    in_order = sorted((edit.checked for edit in edits), key=lambda one: one.facts.as_much_as is not None)
    return ", and then ".join(edit.describe() for edit in in_order)


def _phase(corpora: Corpora, phases: list[CheckedPhase], index: int) -> str:
    settings, recipe = phases[index].settings, phases[index].recipe
    clauses = [_unedited(recipe.unedited)]
    if recipe.own_edits:
        clauses.append(f"in which {_edits(recipe.own_edits)}")
    if recipe.vocabulary != SHARED:
        clauses.append("with a vocabulary of its own")
    if recipe in corpora.matched and recipe is not phases[-1].recipe:
        clauses.append(f"which was the matched corpus of '{recipe.name}'")
    given = settings.own_training()
    if settings.tokens:
        clauses.append(f"with a budget of {given.pop('tokens'):,} tokens")
    if settings.epochs:
        clauses.append(f"for up to {count(given.pop('epochs'), 'epoch')}")
    others = [f"{key} {value}" for key, value in given.items() if value is not None]
    if others:
        clauses.append(f"with {listing(others)}")
    if settings.reset and index > 0:
        clauses.append(f"after a reset of the {' and the '.join(settings.reset)}")
    if settings.freeze:
        clauses.append(f"with the {' and the '.join(settings.freeze)} frozen")
    if settings.new_words:
        clauses.append(new_words_clause(settings.new_words))
    if settings.learns == "new_words":
        clauses.append("with all frozen but the new words' embeddings")
    return ", ".join(clauses)
