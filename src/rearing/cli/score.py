"""`rearing score`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rearing.errors import InputError


def score(
    model: Annotated[str, typer.Argument(help="A trained run's folder, or a Hugging Face name or folder.")],
    items: Annotated[
        Path, typer.Argument(help="A CSV with item, an optional prefix, good, and bad or bad_*.")
    ],
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="By default standard output.")] = None,
    bos: Annotated[bool, typer.Option(help="Read the model's start token before each prefix.")] = True,
    end: Annotated[bool, typer.Option("--end", help="Score the end of the utterance too.")] = False,
) -> None:
    """Write the log-probability, in nats, of each variant of each item."""
    from rearing.scoring.accuracy import judge
    from rearing.scoring.items import read_test
    from rearing.scoring.settings import Items

    suite = read_test(Items(items=[str(items)]))
    table = suite.items
    if out and (out.is_dir() or not out.parent.is_dir() or (out.exists() and out.samefile(items))):
        raise InputError("give --out a file other than the items, in a folder that exists.", out)
    from rearing.files import replacing
    from rearing.scoring.neural import load_model
    from rearing.scoring.score import score_items

    scores = score_items(load_model(model), table, bos, end)
    written = scores[["item", "variant", "logprob", "tokens"]]
    if out:
        with replacing(out) as temporary:
            written.to_csv(temporary, index=False)
    else:
        written.to_csv(sys.stdout, index=False)
    if not bos and (bare := table["item"][table["prefix"] == ""].nunique()):
        print(
            f"{bare} items have no prefix, and keep the start token so that every word is scored.",
            file=sys.stderr,
        )
    verdicts = judge(suite, scores, "logprob")
    print(
        f"Accuracy by summed log-probability: {verdicts['correct'].mean():.1%} of {len(verdicts):,} items "
        f"(chance {suite.chance:.1%}). Ties, which are no wins: {verdicts['tie'].sum()}. "
        f"Items with a bad variant identical to the good one: {verdicts['identical'].sum()}.",
        file=sys.stderr,
    )
