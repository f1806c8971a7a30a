"""Reading a study file, with the values that `--set` overrides."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rearing.errors import InputError
from rearing.inputs.presets import locate, presets
from rearing.inputs.references import Scope
from rearing.inputs.text import normalised
from rearing.inputs.yamlfile import Place, parse_yaml, read_yaml
from rearing.study.file.networks import CheckedNetwork, check_networks
from rearing.study.file.read_recipes import check_corpora
from rearing.study.file.recipes import Corpora
from rearing.study.file.sweep import Made, expand_sweep
from rearing.study.file.top_level import StudyFile


@dataclass(frozen=True)
class Study:
    """A study file that has been read. What it names is read and checked when it is first asked for."""

    path: Path
    settings: StudyFile
    scope: Scope
    swept: dict[str, Made]  # By condition.

    @cached_property
    def corpora(self) -> Corpora:
        """The corpus of each phase of each condition."""
        file = self.settings
        return check_corpora(self.scope, file.corpus, file.conditions, file.start_with, file.constructions)

    @cached_property
    def networks(self) -> dict[str, CheckedNetwork]:
        """The models that the training loop fits, by name."""
        file = self.settings
        return check_networks(self.scope, file.models, file.training, file.tuning, self.corpora, file.seeds)


def load_study(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """Reads a study, given its file or a preset's name.

    `overrides` maps dotted keys to values. None removes a key, so that its default holds.
    """
    path = locate("study", name)
    document = read_yaml(path)
    typed: set[str] = set()
    if isinstance(document.data, dict):
        document.data.setdefault("name", path.stem)
        for key, value in (overrides or {}).items():
            plain = _plain(value, typed)
            document.data, place = _with_value(document.data, normalised(key), plain, key)
            document.overridden.add(place)
    folder = Path() if path in presets("study").values() else path.parent
    swept = expand_sweep(document)
    settings, scope = document.validate(StudyFile), Scope(document, folder, frozenset(typed))
    scope.code_reads += [scope.path(value, "code_reads") for value in settings.code_reads]
    return Study(path, settings, scope, swept)


def parse_override(text: str) -> tuple[str, Any]:
    """KEY=VALUE. A value in brackets, braces or quotes is YAML; any other is taken as typed."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise InputError(f"'{text}' is not KEY=VALUE, as in training.epochs=2.", "--set")
    return key, parse_yaml(value, f"--set {key}").data if value[:1] in list("[{'\"") else value or None


def _plain(value: Any, texts: set[str]) -> Any:
    """A Python value as the YAML reader would give it. Its texts are added to `texts`."""
    if isinstance(value, Mapping):
        return {normalised(str(key)): _plain(inner, texts) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(inner, texts) for inner in value]
    if value is None:
        return None
    texts.add(normalised(str(value)))
    return normalised(str(value))


def _with_value(data: Any, key: str, value: Any, whole_key: str) -> tuple[Any, Place]:
    """A copy, since YAML aliases share their values, and the place that was set."""
    head: Any
    if isinstance(data, list):
        head, _, rest = key.partition(".")
        if head not in map(str, range(len(data))):
            raise InputError(
                f"{whole_key}: this list has places 0 to {len(data) - 1}, not '{head}'.", "--set"
            )
        head, copy = int(head), data.copy()
        inner = data[head]
    elif isinstance(data, dict | None):
        # A name may itself hold a dot.
        names = [name for name in data or {} if key == name or key.startswith(f"{name}.")]
        head = max(names, key=len, default=key.partition(".")[0])
        rest, copy = key[len(head) + 1 :], dict(data or {})  # type: ignore[assignment]
        inner = (data or {}).get(head)
    else:
        raise InputError(f"{whole_key}: '{data}' is a single value, so it has no '{key}'.", "--set")
    copy[head], place = _with_value(inner, rest, value, whole_key) if rest else (value, ())
    # Unsetting a key that the file lacks is left to the schema, which refuses a misspelt one.
    if copy[head] is None and inner is not None:
        del copy[head]
    return copy, (head,) if inner is None else (head, *place)
