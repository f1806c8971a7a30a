"""Reads a plan.json of format 1, by filling in what later formats added to it."""

from itertools import chain
from pathlib import Path

from rearing.study.format1 import NETWORKS, Plain


def upgrade_plan(saved: Plain) -> Plain:
    """The content of a plan.json as today's format has it."""
    if "test_steps" in saved:
        return saved
    for step in saved["steps"].values():
        step["files"] = list(chain.from_iterable(step["files"].values()))
        step["former"] = {key: step[key] for key in ("kind", "version", "settings", "needs")}
        step["former"]["unless"] = []
    conditions = {name: _phases(steps, saved["steps"]) for name, steps in saved["conditions"].items()}
    test_steps = {}
    for name, test in saved["tests"].items():
        if "step" in test:
            test["of"], test_steps[name] = name, {"items": test.pop("step")}
        if "overlap" in test:
            test_steps[name]["overlap"] = test.pop("overlap")
    settings, corpus = saved["settings"], saved["settings"]["corpus"]
    design = {
        **saved["design"],
        "match": "refill" if corpus and "text" in corpus else "none",
        "corpus_wording": _corpus_wording(settings) if corpus else [],
        "model_wording": {name: _model_wording(model) for name, model in settings["models"].items()},
    }
    return {
        **saved,
        "conditions": conditions,
        "test_steps": test_steps,
        "design": design,
        "from_format_1": True,
    }


def _phases(own: dict[str, str], steps: Plain) -> list[Plain]:
    if "language" in own:
        return [{"tokens": [own["language"], "training"]}]
    if not own:
        return []
    needs = steps[own["verify"]]["needs"]
    return [
        {"tokens": needs.get("own tokens", needs["tokens"]), "edit": own["edit"], "verify": own["verify"]}
    ]


def _corpus_wording(settings: Plain) -> list[str]:
    corpus = settings["corpus"]
    if "grammar" in corpus:
        name = Path(corpus["grammar"]).stem
        return [
            f"The corpus was sentences that the grammar '{name}' generated.",
            "Whole words were the tokens.",
        ]
    text = "the text of " + ", ".join(Path(path).name or path for path in corpus["text"])
    if corpus["train_words"]:
        text = f"a random sample of up to {corpus['train_words']:,} words from {text}"
    if not corpus["validation"]:
        text += ", with validation text held out before any edit"
    bpe = corpus["tokenizer"]
    casing = "lower-casing " if bpe["lowercase"] else ""
    tokenizer = f"a {casing}byte-level BPE tokenizer of up to {bpe['vocabulary']:,} types"
    trained = "on each condition" if bpe["per_condition"] else "once on the unedited text"
    sentences = [f"The corpus was {text}.", f"The tokens were those of {tokenizer}, trained {trained}."]
    if settings["start_with"]:
        sentences.append("Every condition started from the same edited form of the text.")
    return sentences


def _model_wording(model: Plain) -> str:
    if model["type"] == "scores":
        return "a model whose scores were made elsewhere"
    if model["type"] == "pretrained":
        return f"the pretrained model {model['name']} (revision {model['revision'][:12]})"
    if model["type"] == "ngram":
        return f"a {model['order']}-gram with interpolated modified Kneser-Ney smoothing"
    from rearing.models.architectures import architecture

    return architecture({key: model[key] for key in NETWORKS[model["type"]]}).describe()
