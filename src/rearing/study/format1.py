"""Format 1's cache keys. No other file knows of them.

A key of format 1 held every setting, so it is rebuilt here from the settings that format 1 had. A step that
uses anything newer has no such key. Nothing in a stored folder is rewritten: a step's result is simply looked
for under its former key first.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rearing.files import read_sealed
from rearing.study.engine.keys import digest
from rearing.study.engine.kinds import KINDS

if TYPE_CHECKING:
    from pydantic import BaseModel

    from rearing.study.engine.plan import Plan, Step
    from rearing.study.engine.store import Result

Plain = dict[str, Any]

# The version that every kind of step has today, as long as its output is what it was in format 1.
_UNCHANGED_VERSION = 1
_SEARCH_VERSION = 2  # In format 1. Every other kind had 1.

# The settings that format 1 had.
_TEXT = ["column", "split_sentences", "train_words", "validation_words", "seed"]
_TRAINING = ["sequences", "block_length", "batch_tokens", "epochs", "max_updates", "learning_rate", "warmup"]
_TRAINING += ["decay", "clip", "weight_decay", "loss_per", "validate_every", "halve_after", "stop_after"]
_TRAINING += ["keep", "snapshots", "accumulate", "precision"]
_STACKS = ["type", "stack", "stack_width", "states", "symbols", "dropout", "parameters", "width", "layers"]
NETWORKS = {
    "rnn": [*_STACKS, "short_circuit"],
    "lstm": [*_STACKS, "short_circuit"],
    "transformer": [*_STACKS, "heads", "stack_layers"],
    "opt": ["type", "layers", "width", "heads", "feed_forward", "dropout", "positions"],
    "python": ["type", "code", "options"],
}
_CODE = ["file", "name", "source"]
_ITEMS = ["items", "id", "good", "bad", "order", "corruptions", "articles", "sentence", "phrase", "join"]
_ITEMS += ["where", "exclude", "cluster", "groups", "ratings"]


class _Newer(Exception):
    """The step uses something that format 1 did not have."""


# Finding a stored result


def find_key(step: "Step", results: "Mapping[str, Result]", folder: Path) -> str | None:
    """The step's key in format 1, if the folder has work under it. A step of a stored plan has no other.

    `step.former` has the `kind`, `version`, `settings` and `needs` that it had then. `unless` lists what it
    needs only now: if any of that has content, the stored work is not the same.
    """
    former = step.former
    assert former is not None
    if any(name not in results for name, _ in former["needs"].values()):
        return None
    if any(results[name].digest(part) is not None for name, part in former["unless"]):
        return None
    inputs = {}
    for role, (name, part) in former["needs"].items():
        prefix, checksums = f"{part}/" if part else "", results[name].checksums
        inputs[role] = digest({file: value for file, value in checksums.items() if file.startswith(prefix)})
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
    formers, stored = _Formers(plan), _StoredWork(folder)
    for name, step in plan.steps.items():
        with suppress(_Newer):
            former = formers.of(step)
            if stored.is_still_right(step, former):
                plan.steps[name] = replace(step, former=former)


def _was_format_1(folder: Path) -> bool:
    try:
        stored = json.loads((folder / "plan.json").read_text(encoding="utf-8"))
        return bool(stored["format"] == 1 or stored["from_format_1"])
    except (OSError, ValueError, KeyError, TypeError):
        return (folder / "steps").is_dir()  # With its plan damaged, it may have.


# Stored work that has since been corrected


class _StoredWork:
    """Tells which of the results in a folder would come out otherwise today."""

    def __init__(self, folder: Path):
        self.steps = folder / "steps"
        self.names_unspaced_words = cache(_names_unspaced_words)

    def is_still_right(self, step: "Step", former: Plain) -> bool:
        """False if the step must be done again. Later steps are then kept if its result is the same."""
        if step.kind == "items":
            stored = self.steps / _key(former, {})
            return not stored.exists() or _same_items(step, stored)
        if step.kind in ("text", "language"):
            split = former["settings"].get("split_sentences", False)
            files = (self.steps / _key(former, {})).glob("**/*.txt")
            return all(_reads_the_same(file, split) for file in files)
        if step.kind not in ("search", "edit", "verify"):
            return True
        if any(map(self.names_unspaced_words, _settings(step).detection.paths())):
            return False
        added = self.added_lines.get(digest(former["settings"])) if step.kind == "edit" else None
        return added is None or _same_additions(step, added)

    @cached_property
    def added_lines(self) -> dict[str, Path]:
        """The file of each stored edit's new lines, by the digest of its settings."""
        files: dict[str, Path] = {}
        for record in self.steps.glob("edit-*/step.json"):
            with suppress(OSError, ValueError):
                added = record.parent / "corpus" / "added.txt"
                if added.exists():
                    files.setdefault(digest(read_sealed(record)["settings"]), added)
        return files


def _names_unspaced_words(construction: str) -> bool:
    """In format 1, a `filter` of words in a script without spaces lost matches."""
    from rearing.inputs.scripts import has_unspaced

    return has_unspaced(Path(construction).read_text(encoding="utf-8", errors="replace"))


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


def _only(settings: "BaseModel", keys: Sequence[str], ignoring: Sequence[str] = ()) -> Plain:
    """These keys of the settings. All others, but for those to ignore, must have their defaults."""
    if not set(settings.model_dump(exclude_defaults=True)) <= {*keys, *ignoring}:
        raise _Newer
    return settings.model_dump(mode="json", include=set(keys))


def _network(network: Any) -> Plain:
    if network.type not in NETWORKS:
        raise _Newer
    plain = _only(network, NETWORKS[network.type])
    if "code" in plain:
        plain["code"] = _only(network.code, _CODE)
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


def _listed_edits(edit: Any, facts: Any) -> list[Plain]:
    """What format 1 listed for one edit. A removal had an entry for each construction."""
    from rearing.inputs.families import key_of  # `status` starts sooner without pydantic.

    kind = key_of(type(edit))
    if kind != "remove":
        return [{"kind": kind, **_edit_arguments(kind, edit, facts)}]
    _only(edit, ["remove", "sparing", "reach"])
    return [{"kind": kind, "construction": name, "sparing": facts.names("sparing")} for name in facts.gone]


def _edit_arguments(kind: str, edit: Any, facts: Any) -> Plain:
    if kind == "inject":
        plain, lines = _only(edit, ["times", "count"], ignoring=["inject", "column"]), facts.new_lines
        plain.update(name=lines.file.label, content=lines.file.checksum, column=lines.column)
    elif kind == "reorder":
        plain = _only(edit, ["order", "count", "articles"], ignoring=["reorder", "share", "reach"])
        plain.update(construction=facts.names(kind)[0], share=None if edit.share == 1 else edit.share)
    elif kind == "balance":
        plain = _only(edit, ["slots"], ignoring=["balance", "against", "sparing"])
        plain.update(construction=facts.names(kind)[0], against=facts.names("against")[0])
        plain["sparing"] = facts.names("sparing")
    elif kind == "keep":
        plain = _only(edit, ["variability", "slots"], ignoring=["keep"])
        plain["construction"] = facts.names(kind)[0]
    elif kind == "remove_random":
        _only(edit, ["remove_random"])
        amount = _only(edit.remove_random, ["as_much_as", "tokens", "seed"])
        if amount["as_much_as"] is None:
            plain = {"tokens": amount["tokens"], "reason": "random"}
        else:
            plain = {"kind": "remove_as_much", "condition": amount["as_much_as"]}
        if amount["seed"] is not None:
            plain["seed"] = amount["seed"]
    elif kind == "rewrite" and len(where := facts.names("where")) < 2:
        _only(edit, ["rewrite", "where", "reach"])
        plain = {"code": _only(facts.named.code["rewrite"], _CODE), "where": where[0] if where else None}
    else:
        raise _Newer
    return plain


def _text(settings: Any) -> Plain:
    plain = _only(settings.source, _TEXT, ignoring=["text", "validation"])
    for role in ("text", "validation"):
        files = settings.named.files.get(role, [])
        plain[role] = [file.checksum for file in files]
        plain[f"{role}_formats"] = [file.label for file in files]
    return plain


def _language(settings: Any) -> Plain:
    plain = _only(settings.source, ["words", "sentences", "seed"], ignoring=["grammar", "languages"])
    checksums = [file.checksum for file in settings.named.files["grammar"]]
    return {**plain, "grammar": checksums, "code": settings.source.languages[0]}


def _tokens(settings: Any) -> Plain:
    if settings.tokenizer is None:
        raise _Newer
    return _only(settings.tokenizer, ["vocabulary", "lowercase"])


def _edits(settings: Any) -> Plain:
    plain = _only(settings, ["seed"], ignoring=["edits", "start", "detection"])
    plain.update(_detection(settings.detection), edits=[], start=0)
    for number, checked in enumerate(settings.edits):
        plain["edits"] += _listed_edits(checked.edit, checked.facts)
        if number < settings.start:
            plain["start"] = len(plain["edits"])
    return plain


def _lengths(settings: Any) -> Plain:
    return {"network": _network(settings.network), "batch_tokens": settings.batch_tokens}


def _items(settings: Any) -> Plain:
    plain = _only(settings.measure, _ITEMS, ignoring=["metric", "search", "end"])
    files = list(settings.named.files["items"])
    if len(files) == 1:
        plain["items"] = ["items"]
    else:
        plain["items"] = [f"items:{number}:{file.label}" for number, file in enumerate(files)]
    for key, join in plain["join"].items():
        join["table"] = f"join:{key}"
        files += settings.named.files[f"join:{key}"]
    return {"items": plain, "content": [file.checksum for file in files]}


def _overlap(settings: Any) -> Plain:
    plain = _only(settings.measure, ["search", "end"], ignoring=["items", "metric"])
    return {**plain, "limits": settings.limits}


def _fit(settings: Any) -> Plain:
    plain = _only(settings, ["seed"], ignoring=["network", "training"])
    plain.update(network=_network(settings.network), training=_only(settings.training, _TRAINING))
    return plain


def _scoring_rule(step: "Step") -> Plain | None:
    """How format 1 scored the test of this step, if it had such tests."""
    with suppress(_Newer):
        return _only(_settings(step).measure, ["metric", "end"], ignoring=["items", "search"])
    return None


# For each kind of step that format 1 had, from its settings today to its settings then.
_SETTINGS: dict[str, Callable[[Any], Plain]] = {
    "text": _text,
    "language": _language,
    "tokens": _tokens,
    "retokenize": _tokens,
    "search": lambda settings: _detection(settings.detection),
    "edit": _edits,
    "verify": _edits,
    "lengths": _lengths,
    "items": _items,
    "overlap": _overlap,
    "trial": _fit,
    "choose": lambda settings: _only(settings, ["searched"]),
    "train": _fit,
    "ngram": lambda settings: _only(settings, ["order"]),
    "exposure": lambda settings: _only(settings, ["constructions"]),
    "tally": lambda settings: _only(settings, ["constructions"]),
}
_SCORING = ("score", "query", "test", "lookup")  # One step scored a run on all its tests.


class _Formers:
    """Rebuilds what format 1 called each step of a plan."""

    def __init__(self, plan: "Plan"):
        self.steps = plan.steps
        self.roles_beside: dict[str, dict[str, str]] = {}  # For each step of a run, all that run's steps.
        for run in plan.runs:
            self.roles_beside.update(dict.fromkeys(run.steps.values(), run.steps))

    def of(self, step: "Step") -> Plain:
        """The step's `former`, as `find_key` reads it."""
        if step.kind not in (*_SETTINGS, *_SCORING) or step.version != _UNCHANGED_VERSION:
            raise _Newer
        if step.kind in ("test", "lookup"):
            step = self._step_that_scored(step)
        needs = {role: need for role, need in step.needs.items() if not role.startswith("validation")}
        unless = [need for role, need in step.needs.items() if role not in needs]
        if step.kind in _SCORING:
            settings = {"tests": self._add_tests(step, needs)}
        else:
            settings = _SETTINGS[step.kind](_settings(step))
        if step.kind == "overlap":  # It needed the unedited tokens.
            for role, (name, _) in step.needs.items():
                if role.startswith("edit:"):
                    needs["tokens"] = self.steps[name].needs["tokens"]
        if step.kind == "train" and "tuned" in needs:  # What the search set was left out.
            choose, _ = needs["tuned"]
            for key in self.steps[choose].settings["searched"]:
                del settings["training"][key]
        version = _SEARCH_VERSION if step.kind == "search" else 1
        return {"kind": step.kind, "version": version, "settings": settings, "needs": needs, "unless": unless}

    def _step_that_scored(self, test: "Step") -> "Step":
        roles = self.roles_beside[test.name]
        is_of_last_phase = test.name == roles.get(f"test:{test.settings['test']}")
        if not is_of_last_phase or _scoring_rule(test) is None:
            raise _Newer
        return self.steps[roles["score"]]

    def _add_tests(self, score: "Step", needs: Plain) -> Plain:
        """Adds the run's tests to `needs`, and gives the rule of each."""
        if "own" in needs:
            needs["language"] = needs.pop("own")
        rules = {}
        for role, name in self.roles_beside[score.name].items():
            if role.startswith("test:") and (rule := _scoring_rule(self.steps[name])):
                test = role.removeprefix("test:")
                rules[test] = rule
                needs[f"items:{test}"] = self.steps[name].needs["items"]
        return rules
