"""`rearing score`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from rearing.cli.scoring import (
    Device,
    ModelName,
    Out,
    RunCode,
    Separator,
    check_output,
    check_replaceable,
    warn,
    write_table,
)
from rearing.errors import InputError
from rearing.inputs.presets import preset_unless_own
from rearing.inputs.text import normalised, path_from

if TYPE_CHECKING:
    from rearing.scoring.items.suite import Suite
    from rearing.scoring.measures.item_test import Test

COLUMNS = ["item", "variant", "logprob", "tokens"]
WITH_UNIGRAM = [*COLUMNS, "unigram_logprob"]


def _column(help: str) -> Any:
    return typer.Option(metavar="COLUMN", help=help)


def _columns(help: str) -> Any:
    return typer.Option(metavar="COLUMN,...", help=help)


def score(
    model: ModelName,
    items: Annotated[
        list[Path],
        typer.Argument(help="Files or folders: tables, JSON lines, pairs of lines, suites or templates."),
    ],
    out: Out = None,
    id: Annotated[str | None, _column("The items' ids. By default item, or else their numbers.")] = None,
    prefix: Annotated[str | None, _column("What precedes the variants. By default prefix.")] = None,
    good: Annotated[str | None, _column("The good variant. By default good.")] = None,
    bad: Annotated[list[str] | None, _column("A bad variant; repeat it. By default bad and bad_*.")] = None,
    variants: Annotated[list[str] | None, _columns("Variants of which none is the right one.")] = None,
    factors: Annotated[list[str] | None, _columns("What tells an item's rows apart.")] = None,
    regions: Annotated[list[str] | None, _columns("The parts of each row's sentence, in order.")] = None,
    prediction: Annotated[
        list[str] | None, typer.Option(metavar="CLAIM", help="A claim about the regions; repeat it.")
    ] = None,
    sentence: Annotated[str | None, _column("Whole sentences, to take the prefixes from.")] = None,
    first: Annotated[
        Literal["good", "bad"] | None, typer.Option(help="Which comes first, where lines alternate.")
    ] = None,
    separator: Separator = None,
    metric: Annotated[
        Literal["logprob", "logratio", "mean", "slor"] | None,
        typer.Option(help="What the accuracy is judged by. By default logprob."),
    ] = None,
    keys: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any key of a study's test, as in groups=kind."),
    ] = None,
    bos: Annotated[bool, typer.Option(help="Read the model's start token before each prefix.")] = True,
    end: Annotated[bool, typer.Option("--end", help="Score the end of the utterance too.")] = False,
    scored_as: Annotated[
        Literal["causal", "masked"] | None,
        typer.Option(help="How to score a run of the mixed objective. By default causal."),
    ] = None,
    device: Device = "auto",
    run_code: RunCode = False,
) -> None:
    """Write the log-probability, in nats, of each variant or region of each item."""
    check_output("--out", out, *items, model)
    from rearing.scoring.measures.accuracy import WITHOUT_UNIGRAM
    from rearing.scoring.measures.item_test import judge_scores
    from rearing.scoring.measures.summary import summary
    from rearing.scoring.measures.variants import score_items
    from rearing.scoring.scorers.load import load_model

    flags = {"id": id, "prefix": prefix, "good": good, "bad": bad, "sentence": sentence}
    flags.update(first=first, separator=separator, metric=metric)
    flags.update(variants=_listed(variants), factors=_listed(factors), regions=_listed(regions))
    flags["predictions"] = [normalised(claim) for claim in prediction or []]
    test = _test(items, {**flags, "end": end}, keys or [])
    suite = _read(test, out)
    settled = test.for_scoring(suite).metric
    loaded = load_model(model, device, run_code, scored_as)
    for note in test.check_masked(suite, "this masked model") if loaded.is_masked else ():
        warn(f"In this test, {note}")
    if settled in WITHOUT_UNIGRAM and loaded.unigram is None:
        asked, settled = settled, WITHOUT_UNIGRAM[settled]
        warn(f"`{asked}` needs a unigram model, which this model lacks, so `{settled}` is used.")
    scores = score_items(loaded, suite.items, bos, test.end)
    columns = WITH_UNIGRAM if settled in WITHOUT_UNIGRAM else COLUMNS
    write_table(scores.drop_duplicates(["item", "variant"])[columns], out)
    if not bos and (bare := suite.items["item"][suite.items["prefix"] == ""].nunique()):
        note = f"Items with no prefix keep the start token, so that every word is scored: {bare:,}."
        print(note, file=sys.stderr)
    verdicts = judge_scores("", suite, scores, settled)["items"]
    for line in summary(test.facts("", suite), verdicts, suite.stimuli, loaded.is_masked):
        print(line, file=sys.stderr)


def _listed(typed: list[str] | None) -> list[str]:
    """The names in an option that may be repeated, or may have commas between them."""
    return [normalised(name.strip()) for text in typed or [] for name in text.split(",")]


def _test(items: list[Path], flags: dict[str, Any], keys: list[str]) -> "Test":
    """The test that a study would hold, from the flags that were given and each --set."""
    from rearing.inputs.yamlfile import Document
    from rearing.scoring.measures.item_test import Test
    from rearing.study.file.load import parse_override

    values: dict[str, Any] = {"items": [str(path) for path in items]}
    for key, value in flags.items():
        if value:
            values[key] = normalised(value) if isinstance(value, str) else value
    for text in keys:
        key, value = parse_override(normalised(text))
        *outer, last = key.split(".")
        inner = values
        for name in outer:
            inner = inner.setdefault(name, {}) if isinstance(inner, dict) else inner
        if not isinstance(inner, dict) or last in inner:
            raise InputError(f"'{key}' is given twice. Keep one.", "--set")
        inner[last] = value
    return Document("the options", values).validate(Test)


def _read(test: "Test", out: Path | None) -> "Suite":
    """Reads the items, checks `out` against their files, and names what scoring has no use for."""
    from rearing.scoring.items.formats.item_file import item_files
    from rearing.scoring.items.read import read_files

    paths = []
    for name in test.items:
        paths += item_files(preset_unless_own("items", name, Path()) or _located(name), warn)
    joined = {key: _located(join.table) for key, join in test.join.items()}
    check_output("--out", out, *paths, *joined.values())
    check_replaceable(out, [COLUMNS, WITH_UNIGRAM])
    suite = read_files(test, paths, joined, warn)
    for key in sorted({"cluster", "search"} & test.model_fields_set):
        warn(f"`{key}` has no effect outside a study.")
    used = {"item", "file", *test.columns, *suite.items["variant"].unique()}
    used.update(join.on for join in test.join.values())
    if test.sentence:
        used.discard(test.prefix)
    table = suite.stimuli
    unused = [name for name in table.columns if name not in used and not table[name].equals(table["item"])]
    if suite.has_regions:  # A suite has no columns of the user's, and the whole sentences are made here.
        unused = [name for name in unused if test.regions and not name.startswith("sentence_")]
    if unused:
        print(f"Columns that are not scored: {', '.join(unused)}.", file=sys.stderr)
    return suite


def _located(name: str) -> Path:
    """A path, or a published file as a study names it: data:NAME/FILE."""
    from rearing.inputs.published.datasets import data_path, is_data

    return data_path(name) if is_data(name) else path_from(Path(), name)
