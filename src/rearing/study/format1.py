"""Format 1: its cache keys, and its plan.json. No other file knows of them.

A key of format 1 held every setting, so it is rebuilt here from the settings that format 1 had. A step that
uses anything newer has no such key. Nothing in a stored folder is rewritten: a step's result is simply looked
for under its former key first.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from rearing.files import read_sealed
from rearing.study.engine.keys import digest
from rearing.study.engine.kinds import KINDS

if TYPE_CHECKING:
    from rearing.study.engine.plan import Plan, Step
    from rearing.study.engine.store import Result

Plain = dict[str, Any]

# The kinds that format 1 had, with the version that each has today if its output is still the same.
_UNCHANGED = dict.fromkeys(
    ["text", "language", "tokens", "retokenize", "search", "edit", "verify", "lengths"], 1
)
_UNCHANGED.update(
    dict.fromkeys(["items", "overlap", "trial", "choose", "train", "score", "test", "exposure"], 1)
)
_UNCHANGED.update(dict.fromkeys(["ngram", "query", "lookup", "tally"], 1))
_TRAINING = (
    "sequences block_length batch_tokens epochs max_updates learning_rate warmup decay clip "
    "weight_decay loss_per "
    "validate_every halve_after stop_after keep snapshots accumulate precision"
)
_STACKS = "type stack stack_width states symbols dropout parameters width layers"
_NETWORKS = {
    "rnn": f"{_STACKS} short_circuit",
    "lstm": f"{_STACKS} short_circuit",
    "transformer": f"{_STACKS} heads stack_layers",
    "opt": "type layers width heads feed_forward dropout positions",
    "python": "type code options",
}
_ITEMS = (
    "items id good bad order corruptions articles sentence phrase join where exclude cluster groups ratings"
)


class _Newer(Exception):
    """The step uses something that format 1 did not have."""


# Finding a stored result


def find_key(step: "Step", results: "Mapping[str, Result]", folder: Path) -> str | None:
    """The step's key in format 1, if the folder has work under it. A step of a stored plan has no other."""
    former = step.former
    assert former is not None
    if any(name not in results for name, _ in former["needs"].values()):
        return None
    if any(results[name].digest(part) is not None for name, part in former["unless"]):
        return None
    inputs = {}
    for role, (name, part) in former["needs"].items():
        prefix = f"{part}/" if part else ""
        inputs[role] = digest(
            {file: value for file, value in results[name].checksums.items() if file.startswith(prefix)}
        )
    key = _key(former, inputs)
    is_there = (folder / "steps" / key).exists() or (folder / "work" / key).exists()
    return key if is_there or not step.fingerprint else None


def _key(former: Plain, inputs: Plain) -> str:
    return f"{former['kind']}-{digest([former['version'], former['settings'], inputs])[:20]}"


def keep_keys(plan: "Plan", folder: Path) -> None:
    """If format 1 ever worked in the folder, gives each step of the plan the key that it had then."""
    if not _was_format_1(folder):
        return
    plan.from_format_1 = True
    formers = _Formers(plan)
    for name, step in plan.steps.items():
        with suppress(_Newer):
            former = formers.of(step)
            if _is_still_right(step, former, folder):
                plan.steps[name] = replace(step, former=former)


def _was_format_1(folder: Path) -> bool:
    try:
        stored = json.loads((folder / "plan.json").read_text(encoding="utf-8"))
        return bool(stored["format"] == 1 or stored["from_format_1"])
    except (OSError, ValueError, KeyError, TypeError):
        return (folder / "steps").is_dir()  # With its plan damaged, it may have.


def _is_still_right(step: "Step", former: Plain, folder: Path) -> bool:
    """False if what format 1 stored has since been corrected: text in another Unicode form, or items."""
    if former["kind"] == "items":
        stored = folder / "steps" / _key(former, {})
        return not stored.exists() or _same_items(step, stored)
    if former["kind"] in ("text", "language"):
        split = former["settings"].get("split_sentences", False)
        return all(
            _reads_the_same(file, split) for file in (folder / "steps" / _key(former, {})).glob("**/*.txt")
        )
    if former["kind"] == "edit" and former["settings"]["edits"]:
        for record in folder.glob("steps/edit-*/step.json"):
            with suppress(OSError, ValueError):
                if read_sealed(record)["settings"] == former["settings"]:
                    return _same_additions(step, record.parent / "corpus" / "added.txt")
    return True


def _reads_the_same(file: Path, split_sentences: bool = False) -> bool:
    """Format 1 did not normalise text, nor split sentences in scripts without spaces."""
    from rearing.inputs.scripts import UNSPACED_SENTENCE_END
    from rearing.inputs.text import normalised

    with file.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        while some := "".join(lines.readlines(1 << 20)):
            if normalised(some) != some or (split_sentences and UNSPACED_SENTENCE_END.search(some)):
                return False
    return True


def _same_additions(step: "Step", added: Path) -> bool:
    """Whether the injected files are still read as they were."""
    stored = set(added.read_text(encoding="utf-8").split("\n"))
    injections = [edit.facts.new_lines for edit in _settings(step).edits if edit.facts.new_lines]
    return _reads_the_same(added) and all(stored.issuperset(lines.read()) for lines in injections)


def _same_items(step: "Step", stored: Path) -> bool:
    import pandas as pd

    from rearing.scoring.items.suite import read_suite

    settings = _settings(step)
    now = settings.measure.read(settings.named)
    try:
        then, stimuli = read_suite(stored / "scored"), pd.read_parquet(stored / "stimuli.parquet")
    except (OSError, ValueError):
        return False
    same_items = now.items.to_dict("list") == then.items.to_dict("list")
    same_stimuli = now.stimuli.to_csv(index=False) == stimuli.to_csv(index=False)
    return same_items and same_stimuli and (now.predictions, now.metric) == (then.predictions, then.metric)


# Rebuilding the settings and needs of format 1


def _settings(step: "Step") -> Any:
    return KINDS[step.kind].settings_class().model_validate(step.settings)


def _only(settings: BaseModel, keys: str, beside: str = "") -> Plain:
    """These keys of the settings. All others but those `beside` them must have their defaults."""
    if not set(settings.model_dump(exclude_defaults=True)) <= {*keys.split(), *beside.split()}:
        raise _Newer
    return settings.model_dump(mode="json", include=set(keys.split()))


def _network(network: Any) -> Plain:
    if network.type not in _NETWORKS:
        raise _Newer
    plain = _only(network, _NETWORKS[network.type])
    if "code" in plain:
        plain["code"] = _only(network.code, "file name source")
    return plain


def _detection(detection: Any) -> Plain:
    if not detection.constructions:
        return {}
    fingerprints = {name: sought.fingerprint for name, sought in detection.constructions.items()}
    return {
        "constructions": fingerprints,
        "pipeline": detection.pipeline,
        "pipeline_version": detection.pipeline_version,
    }


def _edit(checked: Any) -> list[Plain]:
    """What format 1 listed for one edit."""
    edit, facts = checked.edit, checked.facts
    kind = next(iter(type(edit).model_fields))
    own = {"kind": kind, "construction": next(iter(facts.names(kind)), None)}
    if kind == "remove":
        _only(edit, "remove sparing reach")
        return [{**own, "construction": name, "sparing": facts.names("sparing")} for name in facts.gone]
    if kind == "inject":
        file, amounts = facts.new_lines.file, _only(edit, "times count", "inject column")
        return [
            {
                "kind": kind,
                "name": file.label,
                "content": file.checksum,
                "column": facts.new_lines.column,
                **amounts,
            }
        ]
    if kind == "reorder":
        share = None if edit.share == 1 else edit.share
        return [{**own, **_only(edit, "order count articles", "reorder share reach"), "share": share}]
    if kind == "balance":
        others = {"against": facts.names("against")[0], "sparing": facts.names("sparing")}
        return [{**own, **others, **_only(edit, "slots", "balance against sparing")}]
    if kind == "keep":
        return [{**own, **_only(edit, "variability slots", "keep")}]
    if kind == "remove_random":
        amount = edit.remove_random
        _only(edit, "remove_random")
        _only(amount, "as_much_as tokens seed")
        draw = {} if amount.seed is None else {"seed": amount.seed}
        if amount.as_much_as is None:
            return [{"kind": kind, "tokens": amount.tokens, "reason": "random", **draw}]
        return [{"kind": "remove_as_much", "condition": amount.as_much_as, **draw}]
    if kind == "rewrite" and len(facts.names("where")) < 2:
        _only(edit, "rewrite where reach")
        code = _only(facts.named.code["rewrite"], "file name source")
        return [{"kind": kind, "code": code, "where": next(iter(facts.names("where")), None)}]
    raise _Newer


class _Formers:
    """For each kind of step, a method gives its settings in format 1, and mends `needs` to be as then."""

    def __init__(self, plan: "Plan"):
        self.plan = plan
        self.run_of = {name: run for run in plan.runs for name in run.steps.values()}

    def of(self, step: "Step") -> Plain:
        if _UNCHANGED.get(step.kind) != step.version:
            raise _Newer
        if step.kind in ("test", "lookup"):  # One step scored a run on all its tests.
            steps = self.run_of[step.name].steps
            if step.name != steps.get(f"test:{step.settings['test']}") or not self._rule(step):
                raise _Newer
            step = self.plan.steps[steps["score"]]
        needs = {role: need for role, need in step.needs.items() if not role.startswith("validation")}
        unless = [need for role, need in step.needs.items() if role not in needs]
        method: Callable[[Any, Step, Plain], Plain] = getattr(self, f"_{step.kind}")
        settings = method(_settings(step), step, needs)
        version = 2 if step.kind == "search" else 1
        return {"kind": step.kind, "version": version, "settings": settings, "needs": needs, "unless": unless}

    def _text(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        plain = _only(
            settings.source, "column split_sentences train_words validation_words seed", "text validation"
        )
        for role in ("text", "validation"):
            files = settings.named.files.get(role, [])
            plain[role] = [file.checksum for file in files]
            plain[f"{role}_formats"] = [file.label for file in files]
        return plain

    def _language(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        plain = _only(settings.source, "words sentences seed", "grammar languages")
        checksums = [file.checksum for file in settings.named.files["grammar"]]
        return {**plain, "grammar": checksums, "code": settings.source.languages[0]}

    def _tokens(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        if settings.tokenizer is None:
            raise _Newer
        return _only(settings.tokenizer, "vocabulary lowercase")

    _retokenize = _tokens

    def _search(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        return _detection(settings.detection)

    def _edit(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        plain = _only(settings, "seed", "edits start detection")
        listed = [_edit(checked) for checked in settings.edits]
        plain["edits"] = [edit for some in listed for edit in some]
        plain["start"] = sum(map(len, listed[: settings.start]))
        return {**plain, **_detection(settings.detection)}

    _verify = _edit

    def _lengths(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        return {"network": _network(settings.network), "batch_tokens": settings.batch_tokens}

    def _items(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        plain, named = _only(settings.measure, _ITEMS, "metric search end"), settings.named.files
        files = named["items"]
        plain["items"] = (
            [f"items:{n}:{file.label}" for n, file in enumerate(files)] if files[1:] else ["items"]
        )
        for key, join in plain["join"].items():
            join["table"] = f"join:{key}"
            files = [*files, *named[f"join:{key}"]]
        return {"items": plain, "content": [file.checksum for file in files]}

    def _overlap(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        for role, (name, _) in step.needs.items():
            if role.startswith("edit:"):
                needs["tokens"] = self.plan.steps[name].needs["tokens"]
        return {**_only(settings.measure, "search end", "items metric"), "limits": settings.limits}

    def _trial(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        plain = _only(settings, "seed", "network training")
        return {
            **plain,
            "network": _network(settings.network),
            "training": _only(settings.training, _TRAINING),
        }

    def _choose(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        return _only(settings, "searched")

    def _train(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        plain = self._trial(settings, step, needs)
        for key in self.plan.steps[needs["tuned"][0]].settings["searched"] if "tuned" in needs else ():
            del plain["training"][key]
        return plain

    def _ngram(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        return _only(settings, "order")

    def _exposure(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        return _only(settings, "constructions")

    _tally = _exposure

    def _score(self, settings: Any, step: "Step", needs: Plain) -> Plain:
        if "own" in needs:
            needs["language"] = needs.pop("own")
        rules = {}
        for role, name in self.run_of[step.name].steps.items():
            if role.startswith("test:") and (rule := self._rule(self.plan.steps[name])):
                test = role.removeprefix("test:")
                rules[test], needs[f"items:{test}"] = rule, self.plan.steps[name].needs["items"]
        return {"tests": rules}

    _query = _score

    def _rule(self, step: "Step") -> Plain | None:
        """How format 1 scored a test, if it had such tests."""
        with suppress(_Newer):
            return _only(_settings(step).measure, "metric end", "items search")
        return None


# Reading plan.json


def upgrade_plan(saved: Plain) -> Plain:
    """The content of a plan.json as today's format has it."""
    if "test_steps" in saved:
        return saved
    for step in saved["steps"].values():
        step["files"] = [path for paths in step["files"].values() for path in paths]
        step["former"] = {
            **{key: step[key] for key in ("kind", "version", "settings", "needs")},
            "unless": [],
        }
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
    bpe, names = corpus["tokenizer"], ", ".join(Path(path).name or path for path in corpus["text"])
    sample = (
        f"a random sample of up to {corpus['train_words']:,} words from " if corpus["train_words"] else ""
    )
    held_out = "" if corpus["validation"] else ", with validation text held out before any edit"
    sentences = [
        f"The corpus was {sample}the text of {names}{held_out}.",
        f"The tokens were those of a {'lower-casing ' if bpe['lowercase'] else ''}byte-level BPE "
        "tokenizer of up to "
        f"{bpe['vocabulary']:,} types, trained "
        f"{'on each condition' if bpe['per_condition'] else 'once on the unedited text'}.",
    ]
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

    return architecture({key: model[key] for key in _NETWORKS[model["type"]].split()}).describe()
