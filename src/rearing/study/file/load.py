"""Reading a study file, with the values that `--set` overrides."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rearing.errors import InputError
from rearing.inputs.datasets import data_path, is_data
from rearing.inputs.presets import locate, presets
from rearing.inputs.text import user_path
from rearing.inputs.usercode import read_code
from rearing.inputs.yamlfile import Document, Place, parse_yaml, read_yaml
from rearing.models.settings import NetworkSettings, network_settings
from rearing.study.file.corpus import GrammarCorpus
from rearing.study.file.models import Fitting, PythonModel
from rearing.study.file.sweep import Made, expand_sweep
from rearing.study.file.top_level import StudyFile
from rearing.training.settings import UNTIL_CONVERGED, Training, Tuning


@dataclass(frozen=True)
class Study:
    settings: StudyFile
    document: Document
    folder: Path  # What the file's relative paths start from.
    typed: frozenset[str]  # Text given through --set. As a path, it starts from the working folder.
    swept: dict[str, Made]  # By condition.

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Adds this place in the study file to any error in the block."""
        try:
            yield
        except InputError as error:
            raise self.document.error(place, str(error)) from None

    def base(self, value: str) -> Path:
        return Path() if value in self.typed else self.folder

    def path(self, value: str, *place: str | int) -> Path:
        if is_data(value):
            try:
                return data_path(value)
            except InputError as error:
                raise self.document.error(place, f"{error} Or give a path {_setting(place)}.") from None
        path = self.base(value) / user_path(value)
        if not path.exists():
            fix = f"Mend the path, or give it {_setting(place)}."
            raise self.document.error(place, f"there is no file or folder '{path}'. {fix}")
        return path

    def folder_or_name(self, value: str) -> str:
        """A model or a pipeline: the absolute path of its folder, if there is one."""
        path = self.base(value) / user_path(value)
        return str(path.absolute()) if path.is_dir() else value

    def file_or_preset(self, kind: str, value: str, *place: str | int) -> Path:
        with self.at(*place):
            return locate(kind, value, self.base(value))

    @property
    def networks(self) -> list[str]:
        """The models that the training loop fits."""
        return [name for name, model in self.settings.models.items() if isinstance(model, Fitting)]

    def network(self, model: str) -> NetworkSettings:
        entry = self.settings.models[model]
        own = entry.model_dump(exclude=set(Fitting.model_fields))
        if isinstance(entry, PythonModel):
            with self.at("models", model, "code"):
                own["code"] = read_code(entry.code, self.base(entry.code))
        return network_settings(own)

    def training(self, model: str) -> Training:
        """The defaults for this kind of corpus, under the study's settings, under the model's own."""
        training = UNTIL_CONVERGED if isinstance(self.settings.corpus, GrammarCorpus) else Training()
        for given in (self.settings.training, self._fitting(model).training):
            training = training.model_copy(update=given.model_dump(exclude_unset=True))
        return training

    def tuning(self, model: str) -> Tuning | None:
        entry = self._fitting(model)
        return entry.tuning if "tuning" in entry.model_fields_set else self.settings.tuning

    def _fitting(self, model: str) -> Fitting:
        entry = self.settings.models[model]
        assert isinstance(entry, Fitting), "only networks are trained"
        return entry


def _setting(place: Place) -> str:
    return f"with --set {'.'.join(map(str, place))}=PATH"


def load_study(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """`overrides` maps dotted keys to values. None removes a key, so that its default holds."""
    path = locate("study", name)
    document = read_yaml(path)
    typed: set[str] = set()
    if isinstance(document.data, dict):
        document.data.setdefault("name", path.stem)
        for key, value in (overrides or {}).items():
            plain = _plain(value, typed)
            document.data, place = _with_value(document.data, key, plain, key)
            document.overridden.add(place)
    folder = Path() if path in presets("study").values() else path.parent
    swept = expand_sweep(document)
    return Study(document.validate(StudyFile), document, folder, frozenset(typed), swept)


def parse_override(text: str) -> tuple[str, Any]:
    """KEY=VALUE. A value in brackets, braces or quotes is YAML; any other is taken as typed."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise InputError(f"'{text}' is not KEY=VALUE, as in training.epochs=2.", "--set")
    return key, parse_yaml(value, f"--set {key}").data if value[:1] in list("[{'\"") else value or None


def _plain(value: Any, texts: set[str]) -> Any:
    """A Python value as the YAML reader would give it. Its texts are added to `texts`."""
    if isinstance(value, Mapping):
        return {str(key): _plain(inner, texts) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(inner, texts) for inner in value]
    if value is None:
        return None
    texts.add(str(value))
    return str(value)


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
