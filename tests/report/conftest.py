"""Simulated studies, in the shape in which a real one hands over its results, and their pages."""

import re
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from rearing.analysis.analyse import analyse
from rearing.analysis.design import Design
from rearing.analysis.regression import default_formula
from rearing.report.answers.tables import worded_answers
from rearing.report.blocks import Picture
from rearing.report.figures.canvas import Gallery
from rearing.report.page import write_report
from rearing.report.summary import answer_paragraphs, summary

SWITCHES = ["base order", "complementizer", "adposition", "adjective", "relative"]
SETS = ["short", "medium", "long", "rel", "conj1", "conj2", "nested"]


def _runs(cells):
    runs = pd.DataFrame(cells, columns=["condition", "model", "seed"]).astype({"seed": "Int64"})
    return runs.assign(
        status="done",
        error="",
        parameters=250_000,
        learning_rate=0.003,
        batch_tokens=1024,
        updates=800,
        tokens_trained=819_200,
        validation_loss=3.9,
        stopped="early",
        still_improving=False,
        seconds=41.0,
        threads=1,
    )


def _cross(runs, **columns):
    found = runs[["condition", "model", "seed"]]
    for name, values in columns.items():
        found = found.merge(pd.DataFrame({name: values}), how="cross")
    return found


def _training(runs, tests, count, rate, paired, rng):
    items = _cross(runs, test=tests, item=[f"{i:03}" for i in range(count)])
    items = items.assign(cluster=items["item"], tie=0, identical=0)
    items["correct"] = (rng.random(len(items)) < rate(items)).astype(int)
    curves = _cross(runs[runs["seed"].notna()], update=range(50, 801, 50))
    loss = 3.8 + 60 / curves["update"] + rng.normal(0, 0.02, len(curves))
    curves = curves.assign(tokens=curves["update"] * 1024, train_loss=loss, validation_loss=loss)
    described = pd.DataFrame({"test": tests}).assign(
        metric="logprob", alternatives=2, chance=0.5, cluster="", paired_items=paired
    )
    return {"runs": runs, "items": items, "curves": curves, "tests": described}


def text_study(conditions=("original", "removed", "enriched"), model="opt", test="pairs", seeds=(1, 2, 3)):
    rng = np.random.default_rng(0)
    runs = _runs(product(conditions, [model], seeds))
    tables = _training(runs, [test], 200, lambda i: 0.6 + 0.3 * i["condition"].eq(conditions[-1]), True, rng)
    tables["accounting"] = pd.DataFrame({"condition": conditions}).assign(
        utterances=90_000,
        tokens_original=1_000_000,
        tokens_removed=4321,
        tokens_displaced=0,
        tokens_injected=0,
    )
    tables["accounting"] = tables["accounting"].assign(tokens_copied=4321, tokens_final=1_000_000)
    tables["instances"] = _cross(runs, construction=[test]).assign(
        in_corpus=24, seen=range(70, 70 + len(runs))
    )
    tables["changes"] = pd.DataFrame(
        [(conditions[0], "removed", test, f"We had a fine five days {model}.", 7, 23)],
        columns=["condition", "action", "reason", "text", "start", "end"],
    )
    tables["set_aside"] = pd.DataFrame(
        [{"test": test, "item": "007", "text": model, "condition": conditions[0]}]
    )
    contrasts = [[other, conditions[0]] for other in conditions[1:]]
    return tables, Design(list(conditions), [model], list(seeds), contrasts)


def language_study(digits=1, architectures=("rnn",), stacks=("none", "sup"), seeds=(1, 2, 3), sets=2):
    rng = np.random.default_rng(0)
    codes = ["".join(code).ljust(5, "0") for code in product("01", repeat=digits)]
    models = pd.DataFrame(product(architectures, stacks), columns=["architecture", "stack"])
    models["model"] = (models["architecture"] + "-" + models["stack"]).str.removesuffix("-none")
    runs = _runs(product(codes, models["model"], seeds))
    tables = _training(runs, ["crossing", "case"], 40, lambda i: 0.5 + 0.4 * i["test"].eq("case"), False, rng)
    covariates = pd.DataFrame([[int(digit) for digit in code] for code in codes], columns=SWITCHES)
    covariates["frequency"] = np.exp(3.5 - 4 * covariates["base order"] + rng.normal(0, 0.7, len(codes)))
    covariates["condition"] = codes

    found = _cross(runs, set=SETS[:sets])
    hard = 1 + found["set"].map(SETS.index)
    excess = 0.1 - 0.04 * found["model"].str.endswith("sup") + 0.02 * found["condition"].str.count("1")
    excess = hard * (excess + rng.normal(0, 0.005, len(found)))
    found = found.assign(sentences=100, tokens=700, floor=43.15, floor_exact=found["set"].ne("long"))
    loss = np.log(43.15) + excess
    found = found.assign(perplexity=np.exp(loss), nats=700 * loss, bits_per_byte=loss / 3, word=2.9)
    found["ending"], found["class"] = 0.2 + excess / 2, loss - 3.1 - excess / 2
    lengths = found[["condition", "model", "seed", "set", "nats"]].merge(
        pd.DataFrame({"length": range(3, 9)}), how="cross"
    )
    lengths = lengths.assign(sentences=100, tokens=700, nats=lengths["nats"] + 30 * lengths["length"])
    trials = pd.DataFrame(product(codes, models["model"], range(4)), columns=["condition", "model", "trial"])
    trials = trials.assign(
        status="done", learning_rate=10 ** rng.uniform(-4, -2, len(trials)), batch_tokens=512
    )
    trials["validation_loss"] = 3.9 + 0.1 * (np.log10(trials["learning_rate"]) + 2.7) ** 2
    best = trials.groupby(["condition", "model"])["validation_loss"].transform("min")
    tables |= {
        "perplexity": found,
        "lengths": lengths.assign(floor_nats=2600 + 30 * lengths["length"]),
        "trials": trials.assign(chosen=trials["validation_loss"].eq(best)),
        "models": models,
        "covariates": covariates,
        "accounting": pd.DataFrame({"condition": codes, "utterances": 70_000, "tokens_final": 455_000}),
    }
    asked = {"alignment": "frequency", "within": SWITCHES[0], "regression": default_formula(SWITCHES)}
    names = list(models["model"])
    design = Design(
        codes, names, list(seeds), [], [names[1::-1]], switches=SWITCHES, **(asked if digits > 1 else {})
    )
    return tables, design


def full_study(
    conditions=("original", "removed", "dose-0", "dose-10", "dose-100", "dose-1000"),
    models=("opt", "4gram"),
    baselines=("large",),
    tests=("pairs", "rated"),
    classes=("quantity", "colour"),
    count=48,
):
    """A network, an n-gram and baselines, with all that a study can ask for. The last test is rated."""
    rng = np.random.default_rng(0)
    cells = [*product(conditions, models[:1], (1, 2, 3)), *product(conditions, models[1:], [None])]
    runs = _runs([*cells, *product([""], baselines, [None])]).assign(device="cpu", precision="float32")
    runs = runs.astype({"updates": "Int64"})
    runs.loc[runs["seed"].isna(), ["updates", "learning_rate"]] = None
    runs.loc[runs["condition"].eq(""), "validation_loss"] = None
    skill = dict(
        zip(conditions, np.resize([2.1, 1.4, 0.9, 1.1, 1.6, 2.4, 1.9], len(conditions)), strict=True)
    )
    tables = _training(runs, list(tests), count, lambda items: 0.5, True, rng)
    tables["tests"] = tables["tests"].assign(metric="slor", chance=0.2, judged=np.array(tests) != tests[-1])

    stimuli = pd.DataFrame({"item": [f"{i:03}" for i in range(count)], "kind": np.resize(classes, count)})
    stimuli["noun"] = rng.choice(["time", "people", "distance"], count)
    ease = rng.normal(0, 0.5, count) - 0.3 * stimuli["kind"].map(classes.index).to_numpy()
    stimuli["rating"] = np.clip(np.round(7 + 2 * ease + rng.normal(0, 1, count)), 1, 10).astype(str)
    tables["stimuli"] = stimuli.merge(pd.DataFrame({"test": tests}), how="cross")
    items = tables["items"]
    own = items["condition"].ne("")
    items["score"] = items["condition"].map(skill).fillna(3) - 0.7 * (own & items["seed"].isna())
    items["score"] += ease[items["item"].astype(int)] + rng.normal(0, 0.5, len(items))
    for metric, bar in {"logprob": 1.5, "logratio": 1.1, "mean": 1.2, "slor": 0.9}.items():
        known = items["test"].ne(tests[-1]) & (own | (metric in ("logprob", "mean")))
        items[f"correct_{metric}"] = items["score"].gt(bar).astype(float).where(known)
    items["metric"] = np.where(own, "slor", "mean")
    items["correct"] = items["correct_slor"].where(own, items["correct_mean"])
    net = items[items["seed"].notna() & items["correct"].notna()]
    tables["snapshots"] = pd.concat(
        net.assign(update=n, tokens=1024 * n, correct=net["score"] * (n / 800) ** 0.3 > 0.9)
        for n in (50, 200, 800)
    )
    doses = dict(zip(conditions[2:], (0, 10, 100, 1000), strict=False))
    tables["covariates"] = pd.DataFrame({"condition": conditions, "dose": map(doses.get, conditions)})
    tables["instances"] = _cross(runs[runs["condition"].ne("")], construction=list(classes))
    tables["instances"] = tables["instances"].assign(in_corpus=2448, seen=4896)
    tables["accounting"] = pd.DataFrame({"condition": conditions}).assign(
        tokens_original=1000, tokens_replaced=80, tokens_rewritten=73, tokens_copied=7, tokens_final=1000
    )
    tables["edits"] = pd.DataFrame({"condition": conditions[1:], "note": f"Reordered 12 of {classes[0]}."})
    tables["changes"] = tables["edits"].assign(
        action="rewritten", reason=classes[0], text="We had a five fine days.", start=7, end=23
    )
    tables["changes"]["before"] = f"We had a fine five {classes[0]}."
    rows = {c: {"seen": c, "unseen": d} for c, d in zip(conditions[2:12:2], conditions[3::2], strict=False)}
    figure = {"test": tests[0], "show": "score", "rows": rows, "lines": list(conditions[:2])}
    return tables, Design(
        list(conditions),
        list(models),
        [1, 2, 3],
        [[conditions[0], other] for other in conditions[1:]],
        [[models[0], name] for name in baselines[:1]],
        baselines=list(baselines),
        sweeps=["dose"],
        figures={classes[0]: figure, classes[1]: figure | {"show": "accuracy"}},
        groups={tests[0]: ["kind"], tests[-1]: ["kind", "noun"]},
        ratings={tests[-1]: "rating"},
    )


@pytest.fixture(name="full_study")
def _full_study():
    return full_study


@pytest.fixture(name="text_study")
def _text_study():
    return text_study


@pytest.fixture(name="language_study")
def _language_study():
    return language_study


def phased_study():
    """Child speech, novels, the novels reversed, and child speech followed by novels."""
    names = ["child", "novels", "reversed", "both"]
    tables, design = text_study(names)
    runs, curves = tables["runs"], tables["curves"]
    both = curves["condition"].eq("both")
    first = curves[both & curves["update"].le(200)].assign(
        phase=1, validation_loss=lambda log: log["train_loss"] - 1
    )
    curves.loc[both, "validation_loss"] -= 0.2
    curves.loc[both, ["update", "tokens"]] += [200, 204_800]
    tables["curves"] = pd.concat([first, curves.assign(phase=1 + both)], ignore_index=True)
    runs["validation_loss"] = (
        curves.groupby(["condition", "seed"], sort=False)["validation_loss"].last().to_numpy()
    )
    runs.loc[runs["condition"].eq("both"), ["updates", "tokens_trained"]] += [200, 204_800]
    phases = _cross(runs[runs["condition"].eq("both")], phase=[1, 2]).assign(
        corpus_tokens=1_000_000, freeze=""
    )
    second = phases["phase"].eq(2)
    tables["phases"] = phases.assign(
        source=np.where(second, "novels/", "childes/"),
        tokens_trained=np.where(second, 819_200, 204_800),
        updates=np.where(second, 800, 200),
        validation_loss=3.5,
        reset=np.where(second, "embeddings,optimizer", ""),
    )
    tables["phase_items"] = (
        tables["items"].query("condition == 'both'").assign(phase=1, correct=lambda rows: rows.index % 2)
    )
    tables["perplexity"] = runs[["condition", "model", "seed"]].assign(
        set="validation",
        text=np.where(runs["condition"].eq("child"), "a", "b"),
        sentences=90,
        tokens=np.where(runs["condition"].eq("reversed"), 1010, 1000),
        perplexity=np.exp(runs["validation_loss"]),
        bits_per_byte=runs["validation_loss"] / 3,
    )
    tables["accounting"] = pd.DataFrame(
        {"condition": names, "source": ["childes/", *["novels/"] * 3]}
    ).assign(utterances=[150_000, *[90_000] * 3], tokens_final=1_000_000)
    contrasts = [[name, "novels"] for name in names if name != "novels"]
    return tables, replace(design, contrasts=contrasts, match="downsample", phases={"both": 2})


@pytest.fixture(name="phased_study")
def _phased_study():
    return phased_study


class Page(HTMLParser):
    """A study's report, with what the terminal would print."""

    def __init__(self, folder, tables, design, name="study", notes=(), methods=""):
        super().__init__()
        self.tags, self.links, self.pieces = set(), [], []
        tables = tables | analyse(tables, design)
        self.tables = tables | worded_answers(tables, design)
        self.path = write_report(folder, name, self.tables, design, notes, methods=methods)
        self.feed(self.path.read_text("utf-8"))
        self.text = " ".join(" ".join(self.pieces).split())
        self.summary = dict(summary(self.tables, design))
        self.printed = " ".join(" ".join(answer_paragraphs(self.tables, design)).split())
        self.pdfs = {path.stem for path in folder.glob("figures/*")}

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.pieces.append(data)

    def labels(self):
        images = [link.partition(",")[2] for link in self.links if link.startswith("data:image/svg")]
        return {text for image in images for text in ElementTree.fromstring(b64decode(image)).itertext()}

    def misfits(self):
        """The PDFs that are not a column or a page wide, or are too tall. An answer has one column."""
        found = []
        for path in self.path.parent.glob("figures/*.pdf"):
            box = re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", path.read_bytes())
            width, height = (round(float(points) / 72, 2) for points in box.groups())
            if width not in ([3.3] if path.name.startswith("answer-") else [3.3, 6.3]) or height > 9:
                found.append((path.name, width, height))
        return found


@pytest.fixture
def page_of(tmp_path):
    return lambda *study, **keys: Page(tmp_path / "out", *study, **keys)


@pytest.fixture
def drawn(monkeypatch):
    """What each figure was given, without the time that drawing takes."""
    calls = {}

    def add(self, name, caption, draw, *data):
        calls[name] = data
        return Picture(name, caption, "data:,", 400)

    monkeypatch.setattr(Gallery, "add", add)
    return calls


@pytest.fixture
def moved():
    """Makes the tables of the item browser, for items that all have these words."""

    def make(a, b, words, comparisons=1, items=2, variants=("good", "bad")):
        keys = ["comparison", "item"]
        rows = pd.DataFrame(product(range(1, comparisons + 1), map(str, range(items))), columns=keys)
        places = pd.DataFrame(
            product([a, b], variants, range(1, len(words) + 1)), columns=["condition", "variant", "place"]
        )
        places["word"] = [words[place - 1] for place in places["place"]]
        places["bits"] = 2.0 * places["place"] + 9 * places["condition"].eq(b)
        names = {"a": a, "b": b, "model": "opt", "test": "pairs", "outcome": "margin", "unit": "nats"}
        figures = {
            "seeds": 3,
            "items": 200,
            "higher": 150,
            "lower": 50,
            "in_a": 2.5,
            "in_b": 1,
            "agreeing": 3,
        }
        return {
            "moved_items": rows.assign(**names, **figures, rival="", among="", text=" ".join(words)),
            "moved_words": rows.merge(places.assign(scored=places["place"] > 1), how="cross"),
        }

    return make
