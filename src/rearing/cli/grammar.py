"""`rearing grammar`: look at a grammar's languages before training on them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rearing.errors import InputError, choices

if TYPE_CHECKING:
    from rearing.languages.categorial.language import Grammar, Language

app = typer.Typer(help="List, parse and sample the languages of a grammar.", no_args_is_help=True)

GrammarName = Annotated[str, typer.Argument(metavar="GRAMMAR", help="A grammar file, or a preset's name.")]
Code = Annotated[
    str | None,
    typer.Option("--language", metavar="CODE", help="One digit for each switch, such as 00101."),
]
SAMPLE_SIZE = 10


@app.command()
def templates(
    grammar: GrammarName,
    length: Annotated[int, typer.Option(help="The number of words.")],
    code: Code = None,
) -> None:
    """Print every grammatical sequence of word classes of one length, one a line."""
    language = _language(_load(grammar), code)
    found = language.templates(length)
    sys.stdout.writelines(language.grammar.show(template) + "\n" for template in found)
    if not found:
        print(f"Language {language.code} has no sentence of {length} words.", file=sys.stderr)


@app.command()
def parse(
    grammar: GrammarName,
    sentence: Annotated[list[str] | None, typer.Argument(help="Words with spaces between them.")] = None,
    code: Code = None,
    classes: Annotated[bool, typer.Option("--classes", help="Read word classes in place of words.")] = False,
    file: Annotated[Path | None, typer.Option(help="Judge each line: yes or no, a tab, the line.")] = None,
    derivations: Annotated[int, typer.Option(min=1, max=1000, help="Draw up to this many.")] = 1,
) -> None:
    """Draw a sentence's derivation, or show why it has none."""
    from rearing.languages.categorial.drawing import explain
    from rearing.languages.sentence_files import judge_file

    words = " ".join(sentence or []).split()
    if bool(words) == (file is not None):
        raise InputError("give either a sentence or --file.")
    language = _language(_load(grammar), code)
    if file is None:
        print(explain(language, words, classes, derivations))
        return
    for accepted, line in judge_file(language, file, classes):
        print("yes" if accepted else "no", line, sep="\t")


@app.command()
def sample(
    grammar: GrammarName,
    code: Code = None,
    name: Annotated[
        str | None, typer.Option("--set", help="A set or pair set; by default the first.")
    ] = None,
    count: Annotated[
        int | None, typer.Option("--count", "-n", min=1, help=f"How many; by default {SAMPLE_SIZE}.")
    ] = None,
    seed: int = 0,
    glosses: Annotated[bool, typer.Option(help="Print each word's class under it.")] = True,
    out: Annotated[Path | None, typer.Option(help="Write every set, whole, into this folder.")] = None,
) -> None:
    """Print sentences with their glosses, or minimal pairs as an items file."""
    from rearing.languages.categorial.drawing import gloss
    from rearing.languages.categorial.sampling.generate import generate

    whole = _load(grammar)
    sizes = whole.sets | whole.pairs
    if not sizes:
        fix = "Add one, such as `sets: {train: {sentences: 100, lengths: 3-8}}`."
        raise InputError(f"the grammar has no sets to sample. {fix}", whole.document.source)
    if out is not None:
        if name is not None or count is not None:
            raise InputError("--out writes every set whole. Leave out --set and --count.")
        _write(_language(whole, code), seed, out)
        return
    name = next(iter(sizes)) if name is None else name
    if name not in sizes:
        raise InputError(f"'{name}' is not a set or a pair set. {choices(name, sizes)}")
    alone = _load(grammar, dict.fromkeys(sizes, 0) | {name: count or min(SAMPLE_SIZE, sizes[name])})
    data = generate(_language(alone, code), seed)
    if name in data.pairs:
        print(data.pairs[name].to_csv(index=False, lineterminator="\n"), end="")
        return
    sentences = data.sets[name].sentences(alone.vocabulary)
    shown = (gloss(alone, words) if glosses else " ".join(words) for words in sentences)
    print(("\n\n" if glosses else "\n").join(shown))


def _write(language: "Language", seed: int, folder: Path) -> None:
    from rearing.languages.categorial.sampling.generate import generate
    from rearing.languages.sentence_files import write_files

    data = generate(language, seed)
    texts = {
        f"{name}.txt": "".join(" ".join(words) + "\n" for words in own.sentences(language.grammar.vocabulary))
        for name, own in data.sets.items()
    }
    texts |= {
        f"{name}.csv": items.to_csv(index=False, lineterminator="\n") for name, items in data.pairs.items()
    }
    write_files(folder, texts)
    for name, own in data.sets.items():
        bound = "" if own.exact else "at most "
        print(f"{name}.txt: {len(own.lengths):,} sentences, floor {bound}{own.floor:.2f}")
    for name, items in data.pairs.items():
        print(f"{name}.csv: {len(items):,} items")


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
