"""What `grammar` does when its file holds weighted rules."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from rearing.corpus.tokenizer import BOUNDARY_TEXT
from rearing.files import seal
from rearing.inputs.references import Resolved, Scope
from rearing.languages.categorial.frequencies import frequencies
from rearing.languages.drawn import LONGEST, TRAIN, VALIDATION, show_lengths
from rearing.languages.weighted.grammar import Grammar, Recipe
from rearing.languages.weighted.reading.files import Written, read_file
from rearing.languages.weighted.reading.load import make_grammar
from rearing.sources.checked import CheckedSource, Lexicon
from rearing.sources.drawn import sizes_of, words_of, write_language, write_training

if TYPE_CHECKING:
    from rearing.languages.weighted.sampling.sampler import Sampler
    from rearing.sources.grammar import GrammarSource


def check(source: "GrammarSource", scope: Scope, path: Path) -> list[CheckedSource]:
    """One for each of the languages that the source names."""
    with scope.at():
        written = read_file(path)
        grammar = _grammar(source, written)
    for needed in (TRAIN, VALIDATION):
        if needed not in grammar.sets:
            raise scope.error(f"a study needs the grammar's '{needed}' set. Give it sentences.")
    if BOUNDARY_TEXT in grammar.classes:
        raise scope.error(f"the word {BOUNDARY_TEXT} is kept for the end of a sentence. Rename it.")
    checksums = [scope.record("grammar", path).checksum]
    if written.included:
        checksums.append(scope.record("rules", written.included).checksum)
    lexicon, codes = (
        _lexicon(source, grammar, checksums),
        source.codes(scope, grammar.switches, grammar.codes),
    )

    # Languages with the same rules have the same trees, so one is checked for all.
    checkers: dict[tuple[str, ...], Sampler] = {}
    name, counted = PurePath(source.grammar).stem, cache(partial(frequencies, grammar))
    checked = []
    for code in codes:
        sampler = cache(partial(_sampler, grammar, code))
        setting = tuple(code[place] for place in sorted(grammar.choosing_switches))
        if setting not in checkers:
            with scope.at():
                checkers[setting] = sampler()
                for note in [*grammar.notes, *sampler().check()]:
                    scope.warn(note)
        if grammar.transforms:
            scope.table_makers.append(cache(partial(_tables_of_prompts, sampler, source.seed)))
        # The names of switches, and how the languages were picked, change nothing that is written.
        own = {"languages": [code], "switches": [], "balanced": None}
        checked.append(
            CheckedSource(
                source=source.model_copy(update=own),
                named=scope.resolved(),
                name=f"{name} {code}" if grammar.switches else name,
                wording=_wording(name, grammar, lexicon, codes),
                sizes=partial(sizes_of, sampler, source.seed),
                size_asked=f"{source.sentences[TRAIN]} sentences" if TRAIN in source.sentences else "",
                condition=code,
                lexicon=lexicon,
                switches=dict(zip(grammar.switches, map(int, code), strict=False)),
                frequency=partial(_frequency, counted, code),
                check_thoroughly=partial(_check_supply, scope, sampler, source.seed),
                words_drawn=partial(words_of, sampler, source.seed),
                seed=source.seed,
            )
        )
    return checked


def write(source: "GrammarSource", named: Resolved, folder: Path) -> None:
    """See `Lexicon`."""
    write_language(_open(source, named), source.seed, folder)


def regenerate(
    source: "GrammarSource", named: Resolved, made: Path, seed: int, barred: set[str], folder: Path
) -> None:
    """See `Generating`."""
    sampler = _open(source, named)
    write_training(sampler, made, seed, barred, folder, sampler.language.grammar.held_out)


def _grammar(source: "GrammarSource", written: Written) -> Grammar:
    return make_grammar(
        written, source.words, source.sentences, source.lengths, source.switches, source.held_out
    )


def _open(source: "GrammarSource", named: Resolved) -> "Sampler":
    written = read_file(*named.paths("grammar"), *named.paths("rules"))
    return _sampler(_grammar(source, written), source.languages[0])


def _sampler(grammar: Grammar, code: str) -> "Sampler":
    from rearing.languages.weighted.language import Language
    from rearing.languages.weighted.sampling.sampler import Sampler

    return Sampler(Language(grammar, code))


def _lexicon(source: "GrammarSource", grammar: Grammar, checksums: list[str]) -> Lexicon:
    sets = [name for name in grammar.sets if name not in (TRAIN, VALIDATION)]
    pairs = {test: grammar.sizes[name] for name, twins in grammar.pairs.items() for test in twins.tests(name)}
    # The test sets do not depend on the size of the training text, though the pairs do.
    sizes = sorted((name, size) for name, size in grammar.sizes.items() if name != TRAIN or pairs)
    is_bounded = all(recipe.lengths and not recipe.transform for recipe in grammar.recipes)
    return Lexicon(
        id=seal(list(grammar.classes)),
        size=len(grammar.classes) + 1,
        longest=max(recipe.span[1] for recipe in grammar.recipes) + 1 if is_bounded else None,
        sample_id=seal([checksums, sorted(source.words.items()), sizes, source.lengths, source.seed]),
        sets=tuple(sets),
        pairs=pairs,
        parallel=not grammar.choosing_switches,
    )


def _wording(name: str, grammar: Grammar, lexicon: Lexicon, codes: list[str]) -> str:
    wording = f"{grammar.sizes[TRAIN]:,} sentences drawn from the weighted rules '{name}'"
    if len(codes) == 1 and grammar.switches:  # Several are conditions, which are named by their codes.
        wording += f" in their language {codes[0]}"
    elif len(codes) > 1 and lexicon.parallel:
        # A training sentence that is held out in one order need not be so in another.
        trees = "test trees" if grammar.held_out or grammar.pairs else "trees"
        wording += f", with one sample of {trees} put into each order"
    recipes = grammar.sets[TRAIN]
    parts = [_recipe_wording(one, f"{100 * one.share:.3g}% " if len(recipes) > 1 else "") for one in recipes]
    if grammar.held_out:
        return f"{wording} ({'; '.join(parts)}; none of them a sentence of the validation or test sets)"
    return (
        f"{wording} ({'; '.join(parts)}; drawn independently of the other sets, so some may be in those too)"
    )


def _recipe_wording(recipe: Recipe, share: str) -> str:
    clauses = [f"{share}of {show_lengths(recipe.lengths) if recipe.lengths else f'up to {LONGEST} words'}"]
    clauses += [f"with '{path.text}'" for path in recipe.required]
    clauses += [f"without '{path.text}'" for path in recipe.withheld]
    if recipe.transform:
        clauses.append(f"each followed by '{recipe.transform.name}' and the target of that transformation")
    return ", ".join(clauses)


def _tables_of_prompts(sampler: Callable[[], "Sampler"], seed: int) -> dict[str, Any]:
    return {name: table for name, table in sampler().sample(seed).tables.items() if "prompt" in table}


def _check_supply(scope: Scope, sampler: Callable[[], "Sampler"], seed: int) -> None:
    """Only drawing shows whether there are enough pairs, or enough sentences beside those held out."""
    with scope.at():
        grammar = sampler().language.grammar
        if grammar.pairs or grammar.held_out:
            sampler().sample(seed)


def _frequency(
    counted: Callable[..., dict[str, float]], code: str, wals: Path | None, count: str
) -> float | None:
    return counted(wals, count).get(code)
