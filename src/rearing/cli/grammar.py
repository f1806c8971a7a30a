"""`rearing grammar`: look at a grammar's languages before training on them."""

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rearing.errors import InputError, choices
from rearing.files import file_names
from rearing.inputs.text import user_path

if TYPE_CHECKING:
    from rearing.languages.categorial.language import Grammar, Language
    from rearing.languages.opening import Opened

log = logging.getLogger(__name__)
app = typer.Typer(help="List, parse and sample the languages of a grammar.", no_args_is_help=True)

GrammarName = Annotated[
    str,
    typer.Argument(metavar="GRAMMAR", help="A grammar file, or the name of a preset or a formal language."),
]
Code = Annotated[
    str | None,
    typer.Option("--language", metavar="CODE", help="One digit for each switch, such as 00101."),
]
SAMPLE_SIZE = 10


@app.command()
def templates(
    grammar: GrammarName,
    length: Annotated[int, typer.Option(metavar="N", help="The number of words.")],
    code: Code = None,
) -> None:
    """Print every grammatical sequence of word classes of one length, one a line."""
    if _open_drawn(grammar, code):
        raise InputError("only a categorial grammar has templates. Use `rearing grammar sample` or `parse`.")
    language = _language(_load(grammar), code)
    _name_unused_parts(language.grammar)
    found = language.templates(length)
    sys.stdout.writelines(language.grammar.show(template) + "\n" for template in found)
    if not found:
        print(f"Language {language.code} has no sentence of {length} words.", file=sys.stderr)


@app.command()
def parse(
    grammar: GrammarName,
    sentence: Annotated[
        list[str] | None, typer.Argument(metavar="SENTENCE", help="Words with spaces between them.")
    ] = None,
    code: Code = None,
    classes: Annotated[bool, typer.Option("--classes", help="Read word classes in place of words.")] = False,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE", help="Judge each line: yes or no, a tab, the line."),
    ] = None,
    derivations: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="Draw up to this many; by default 1.")
    ] = None,
) -> None:
    """Draw a sentence's derivation, or show why it has none."""
    from rearing.languages.categorial.drawing import explain
    from rearing.languages.sentence_files import judge_file

    words = " ".join(sentence or []).split()
    if not words and file is None:
        raise InputError("give either a sentence or --file.")
    accepts: Callable[[list[str]], bool]
    explained: Callable[[int], str]
    if opened := _open_drawn(grammar, code):
        if classes:
            raise InputError("--classes is for a categorial grammar. Remove it, and give words.")
        for note in opened.notes:
            log.warning(note)
        accepts, explained = opened.language.accepts, partial(opened.language.explain, words)
    else:
        language = _language(_load(grammar), code)
        _name_unused_parts(language.grammar)
        accepts = partial(language.accepts, classes=classes)
        explained = partial(explain, language, words, classes)
    if file is None:
        print(explained(derivations or 1))
        return
    unused = {f"'{' '.join(words)}'": words or None, "--derivations": derivations}
    _name_unused_options(unused, "--file only judges the lines of the file")
    for accepted, line in judge_file(accepts, user_path(file)):
        print("yes" if accepted else "no", line, sep="\t")


@app.command()
def sample(
    grammar: GrammarName,
    code: Code = None,
    name: Annotated[
        str | None, typer.Option("--set", metavar="NAME", help="A set or pair set; by default the first.")
    ] = None,
    count: Annotated[
        int | None,
        typer.Option("--count", "-n", min=1, metavar="N", help=f"How many; by default {SAMPLE_SIZE}."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Another seed gives another sample; by default 0.")
    ] = None,
    glosses: Annotated[
        bool | None,
        typer.Option(
            show_default=False, help="Print each word's class under it, as a categorial grammar does."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write every set, whole, into this folder.")
    ] = None,
) -> None:
    """Print sentences with their glosses, or minimal pairs as an items file."""
    if opened := _open_drawn(grammar, code):
        _sample_drawn(partial(_open_drawn, grammar, code), opened, name, count, seed, glosses, out)
        return
    whole, seed = _load(grammar), seed or 0
    sizes = whole.sets | whole.pairs
    if not sizes:
        fix = "Add one, such as `sets: {train: {sentences: 100, lengths: 3-8}}`."
        raise InputError(f"the grammar has no sets to sample. {fix}", whole.document.source)
    if out is not None:
        unused = {"--set": name, "--count": count, "--glosses": glosses or None}
        _name_unused_options(unused, "--out writes every set whole, without glosses")
        _write(_language(whole, code), seed, user_path(out))
        return
    if name is None:
        name = next(iter(sizes))
    if name not in sizes:
        raise InputError(f"'{name}' is not a set or a pair set. {choices(name, sizes)}")
    wanted = dict.fromkeys(sizes, 0)
    wanted[name] = count or min(SAMPLE_SIZE, sizes[name])
    _print(_language(_load(grammar, wanted), code), name, seed, glosses)
    _name_unused_parts(whole)


def _sample_drawn(
    reopen: Callable[[dict[str, int]], "Opened | None"],
    whole: "Opened",
    name: str | None,
    count: int | None,
    seed: int | None,
    glosses: bool | None,
    out: Path | None,
) -> None:
    """With --out, --count is the size of one set, and the others keep theirs."""
    from rearing.cli.drawn import print_set, write_sets

    for note in whole.notes:
        log.warning(note)
    chosen = next(iter(whole.sizes), "train") if name is None else name
    if chosen not in whole.sizes:
        raise InputError(f"'{chosen}' is not a set or a pair set. {choices(chosen, whole.sizes)}")
    if out is None:
        sizes = {**dict.fromkeys(whole.sizes, 0), chosen: count or min(SAMPLE_SIZE, whole.sizes[chosen])}
    else:
        sizes = {chosen: count} if count else {}
        unused = {"--set": None if count else name, "--glosses": glosses or None}
        _name_unused_options(unused, "--out writes every set whole, without glosses")
    opened = reopen(sizes) if sizes else whole
    assert opened, "it is the same file"
    seed = opened.seed if seed is None else seed
    if out is None:
        print_set(opened, chosen, seed, bool(glosses))
    else:
        write_sets(opened, seed, user_path(out))


def _print(language: "Language", name: str, seed: int, glosses: bool | None) -> None:
    from rearing.languages.categorial.drawing import gloss
    from rearing.languages.categorial.sampling.generate import generate

    data = generate(language, seed)
    if name in data.pairs:
        _name_unused_options(
            {"--glosses": glosses or None}, "an items file has a column of templates instead"
        )
        print(data.pairs[name].to_csv(index=False, lineterminator="\n"), end="")
        return
    sentences = data.sets[name].sentences(language.grammar.vocabulary)
    if glosses is False:
        print("\n".join(" ".join(words) for words in sentences))
    else:
        print("\n\n".join(gloss(language.grammar, words) for words in sentences))


def _write(language: "Language", seed: int, folder: Path) -> None:
    from rearing.languages.categorial.sampling.generate import generate
    from rearing.languages.sample_folder import write_sample

    data = generate(language, seed)
    _name_unused_parts(language.grammar, [language.code])
    stems = file_names([*data.sets, *data.pairs])  # `Test` and `test` must be two files on a Mac too.
    texts = {}
    for name, own in data.sets.items():
        sentences = own.sentences(language.grammar.vocabulary)
        texts[f"{stems[name]}.txt"] = "".join(" ".join(words) + "\n" for words in sentences)
    for name, items in data.pairs.items():
        texts[f"{stems[name]}.csv"] = items.to_csv(index=False, lineterminator="\n")
    if left := write_sample(folder, texts):
        log.warning(f"{folder} still holds {', '.join(left)} from an earlier sample, with other sets.")
    for name, own in data.sets.items():
        bound = "" if own.exact else "at most "
        print(f"{stems[name]}.txt: {len(own.lengths):,} sentences, floor {bound}{own.floor:.2f}")
    for name, items in data.pairs.items():
        print(f"{stems[name]}.csv: {len(items):,} items")


def _open_drawn(name: str, code: str | None, sizes: Mapping[str, int] = {}) -> "Opened | None":
    from rearing.languages.opening import open_drawn

    return open_drawn(name, code, sizes)


def _load(name: str, sentences: dict[str, int] | None = None) -> "Grammar":
    from rearing.inputs.presets import locate
    from rearing.languages.categorial.load import load_grammar

    return load_grammar(locate("grammar", name), sentences=sentences or {})


def _language(grammar: "Grammar", code: str | None) -> "Language":
    if code is None and len(grammar.codes) > 1:
        raise InputError(
            f"say which language, as in --language {grammar.codes[0]}. "
            f"Its digits set these switches: {', '.join(grammar.switches)}."
        )
    return grammar.language(grammar.codes[0] if code is None else code)


def _name_unused_parts(grammar: "Grammar", codes: Sequence[str] = ()) -> None:
    from rearing.languages.categorial.unused import unused_parts

    for message in unused_parts(grammar, codes):
        log.warning(message)


def _name_unused_options(options: Mapping[str, object], reason: str) -> None:
    """`options` has the value of each, which is None if it was not given."""
    for option, value in options.items():
        if value is not None:
            log.warning(f"{option} is not used, since {reason}.")
