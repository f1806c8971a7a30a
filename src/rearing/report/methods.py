"""A methods paragraph, filled from the manifest and from what the runs really did."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import pandas as pd

from rearing.analysis.design import FEWEST_SEEDS, Design
from rearing.analysis.tables import Tables, table
from rearing.report.wording import count, listing, percent, short, span, whole

Settings = dict[str, Any]
_KINDS = {"opt": "an OPT", "rnn": "an RNN", "lstm": "an LSTM", "transformer": "a Transformer"}
_METRICS = {
    "logprob": "summed log-probability",
    "logratio": "summed log-probability less a unigram model's",
    "mean": "mean log-probability per token",
    "slor": "SLOR",
}
_TUNED = {"learning_rate": "learning rate", "batch_tokens": "batch size"}
_MOST = 40


def methods(manifest: Settings, tables: Tables, design: Design) -> str:
    settings, runs = manifest["settings"], table(tables, "runs")
    done = runs[runs["status"] == "done"]
    sentences = [f"The study was run with Rearing {' and '.join(manifest['versions']['rearing'])}."]
    if corpus := settings["corpus"]:
        sentences += (_languages if "grammar" in corpus else _text)(settings, tables, design)
    for name, model in settings["models"].items():
        if len(own := done[done["model"] == name]):
            sentences.append(_model(name, model, own))
    sentences += _tests(settings["tests"], tables)
    if len(done) < len(runs):
        sentences.append(
            f"{len(runs) - len(done):,} of the {len(runs):,} runs did not finish, and are left out."
        )
    return " ".join([*sentences, *_statistics(tables)])


def _languages(settings: Settings, tables: Tables, design: Design) -> Iterator[str]:
    corpus = settings["corpus"]
    sentences = span(table(tables, "accounting")["utterances"], whole)
    yield (
        f"The grammar '{PurePath(corpus['grammar']).stem}' generated {sentences} training sentences in "
        f"each of {count(len(design.conditions), 'language')}, with whole words as tokens."
    )


def _text(settings: Settings, tables: Tables, design: Design) -> Iterator[str]:
    corpus = settings["corpus"]
    bpe, names = corpus["tokenizer"], listing((PurePath(path).name or path for path in corpus["text"]), _MOST)
    sample = (
        f"a random sample of up to {corpus['train_words']:,} words from " if corpus["train_words"] else ""
    )
    yield (
        f"The unedited text was {sample}{names}, under a {'lower-casing ' if bpe['lowercase'] else ''}"
        f"byte-level BPE tokenizer of up to {bpe['vocabulary']:,} types, trained "
        f"{'once on the unedited text' if design.one_tokenizer else 'on each condition'}."
    )
    if not corpus["validation"]:
        yield "Validation text was held out of it before any edit."
    if first := settings["start_with"]:
        yield f"Every condition started from the same edited form of it ({count(len(first), 'edit')})."
    tokens = span(table(tables, "accounting")["tokens_final"], whole)
    matched = "" if design.one_tokenizer else " under the unedited text's tokenizer"
    if len(design.conditions) == 1:
        yield f"It had {tokens} tokens."
    else:
        yield (
            f"There were {count(len(design.conditions), 'condition')} ({listing(design.conditions, _MOST)}), "
            f"each of {tokens} tokens{matched}."
        )
    if (table(tables, "changes")["action"] == "copied").any():
        yield "Token counts were matched with random copies of utterances that held no studied construction."


def _model(name: str, model: Settings, runs: pd.DataFrame) -> str:
    if model["type"] == "scores":
        return f"The scores of '{name}' were made elsewhere."
    if model["type"] == "pretrained":
        return f"'{name}' is the pretrained model {model['name']} (revision {model['revision'][:12]})."
    if model["type"] == "ngram":
        return f"'{name}' is a {model['order']}-gram with interpolated modified Kneser-Ney smoothing."
    training, kind = model["training"], _KINDS.get(model["type"], "a network of our own")
    parts = [count(model["layers"], "layer")] if "layers" in model else []
    parts += [f"a {model['stack']} stack"] if model.get("stack", "none") != "none" else []
    parts.append(f"{span(runs['parameters'], whole)} parameters")
    cut = f"blocks of {training['block_length']}" if training["sequences"] == "blocks" else "whole sentences"
    warmup = f" after {count(training['warmup'], 'update')} of warm-up" if training["warmup"] else ""
    decay = ", falling linearly" if training["decay"] == "linear" else ""
    kept = "with the lowest validation loss" if training["keep"] == "best" else "of the last update"
    return (
        f"'{name}' is {kind} ({', '.join(parts)}). It was trained from scratch with AdamW, from "
        f"{count(runs['seed'].nunique(), 'seed')}, for {span(runs['updates'], whole)} updates on {cut}, with "
        f"batches of {span(runs['batch_tokens'], whole)} tokens and a learning rate of "
        f"{span(runs['learning_rate'], short)}{warmup}{decay}. "
        f"{''.join(_adapting(training, model['tuning']))}The weights {kept} were tested."
    )


def _adapting(training: Settings, tuning: Settings | None) -> Iterator[str]:
    if tuning:
        searched = [words for key, words in _TUNED.items() if tuning[key]]
        where = f"the condition '{tuning['condition']}'" if tuning["condition"] else "each condition"
        yield f"The {' and the '.join(searched)} {'were' if searched[1:] else 'was'} "
        yield f"chosen by validation loss on {where}. "
    for key, event in (("halve_after", "The rate was halved"), ("stop_after", "Training stopped")):
        if training[key]:
            yield f"{event} after {count(training[key], 'validation')} without improvement. "


def _tests(settings: Settings, tables: Tables) -> Iterator[str]:
    aside = table(tables, "set_aside").groupby("test")["item"].nunique()
    items = table(tables, "items")
    for test in table(tables, "tests").itertuples():
        gone = int(aside.get(test.test, 0))
        sentence = f"The test '{test.test}' had {count(int(test.items) - gone, 'item')}"
        sentence += f", after {gone:,} that occur in training text were set aside" if gone else ""
        sentence += f", scored by {_METRICS[test.metric]}"
        sentence += f", with chance at {percent(test.chance)}" if pd.notna(test.chance) else ""
        used = items.loc[items["test"] == test.test, ["model", "metric"]].drop_duplicates()
        for metric, models in used[used["metric"] != test.metric].groupby("metric")["model"]:
            sentence += f" ({listing(models)}, with no unigram model, by {_METRICS[str(metric)]})"
        if cluster := settings.get(test.test, {}).get("cluster"):
            sentence += f"; items were clustered by '{cluster}'"
        yield sentence + "."


def _statistics(tables: Tables) -> Iterator[str]:
    if "accuracy" in tables:
        yield "A tie counted as wrong."
        seeds = tables["accuracy"].groupby("model", sort=False)["seeds"].min()
        if len(crossed := seeds.index[seeds >= FEWEST_SEEDS]):
            yield f"For {listing(crossed)}, 95% intervals treat seeds and items as crossed random effects."
        if len(seedless := seeds.index[seeds == 0]):
            yield f"For {listing(seedless)}, with no seeds, 95% intervals are over items alone."
    if "contrasts" in tables or "model_contrasts" in tables:
        yield "Contrasts were corrected for multiple comparisons by Holm's method."
