"""`rearing score`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rearing.cli.scoring import Device, ModelName, Out, RunCode, check_output, write_table


def score(
    model: ModelName,
    items: Annotated[
        Path,
        typer.Argument(
            help="A table (item, optional prefix, good, bad or bad_*), or a BLiMP or SyntaxGym file."
        ),
    ],
    out: Out = None,
    bos: Annotated[bool, typer.Option(help="Read the model's start token before each prefix.")] = True,
    end: Annotated[bool, typer.Option("--end", help="Score the end of the utterance too.")] = False,
    device: Device = "auto",
    run_code: RunCode = False,
) -> None:
    """Write the log-probability, in nats, of each variant of each item."""
    check_output("--out", out, items, model)
    from rearing.scoring.items.read import read_test
    from rearing.scoring.items.settings import Items
    from rearing.scoring.measures.accuracy import judge
    from rearing.scoring.measures.variants import score_items
    from rearing.scoring.scorers.load import load_model

    suite = read_test(Items(items=[str(items)]))
    scores = score_items(load_model(model, device, run_code), suite.items, bos, end)
    write_table(scores[["item", "variant", "logprob", "tokens"]], out)
    if not bos and (bare := suite.items["item"][suite.items["prefix"] == ""].nunique()):
        print(
            f"Items with no prefix keep the start token, so that every word is scored: {bare:,}.",
            file=sys.stderr,
        )
    if suite.judged:
        metric = suite.metric or "logprob"
        verdicts = judge(suite, scores, metric)
        print(
            f"Accuracy by {'mean' if metric == 'mean' else 'summed'} log-probability: "
            f"{verdicts['correct'].mean():.1%} of {len(verdicts):,} items (chance {suite.chance:.1%}). "
            f"Ties, which are no wins: {verdicts['tie'].sum()}. "
            f"Items with a bad variant identical to the good one: {verdicts['identical'].sum()}.",
            file=sys.stderr,
        )
