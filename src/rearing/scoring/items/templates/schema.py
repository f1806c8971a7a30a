"""The keys of a file of item templates, and what they tell the test that names the file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, ValidationError

from rearing.analysis.regions import parse_formula
from rearing.corpus.templates.gaps import NEEDS_QUOTES, WordLists
from rearing.errors import InputError
from rearing.inputs.names import Name, Seed
from rearing.inputs.schema_faults import main_fault
from rearing.inputs.text import file_kind
from rearing.inputs.yamlfile import Document, OneOrMore, Strict, read_yaml
from rearing.scoring.items.settings import MAX_MADE, Column, Items

MAX_TEMPLATES = 1_000
Settings = TypeVar("Settings", bound=Items)


def _texts(value: Any) -> Any:
    if value is None:
        raise ValueError('the value is empty. For no words, write "".')
    if isinstance(value, dict) and None in value.values():
        raise ValueError(f'{NEEDS_QUOTES} For a level with no words, write "".')
    return value if isinstance(value, dict) else {"": value}


def _columns(value: Any) -> Any:
    if isinstance(value, str) or (isinstance(value, dict) and list(value.values()) == [None]):
        raise ValueError(
            "a template of items has a text for each column, as in {good: ..., bad: ...}. "
            "A file of plain sentences is for `inject`."
        )
    return value


# A column's text for each level or cell. One that is the same in all is under the empty name.
ByLevel = Annotated[dict[str, str], Field(min_length=1), BeforeValidator(_texts)]
Template = Annotated[dict[str, ByLevel], Field(min_length=1), BeforeValidator(_columns)]


class ItemTemplates(Strict):
    """The top level of the file. docs/item-templates.md gives each key's meaning."""

    templates: OneOrMore[Template] = Field(min_length=1, max_length=MAX_TEMPLATES)
    words: WordLists = {}
    articles: bool = True
    numbers: dict[Column, str] = {}
    count: int | None = Field(None, ge=1, le=MAX_MADE)
    seed: Seed = 0
    variants: OneOrMore[Column] = []
    factors: dict[Column, Annotated[OneOrMore[Name], Field(min_length=1)]] = {}
    regions: OneOrMore[Column] = []
    predictions: str | list[str] | dict[Name, str] = []
    cluster: Column | None = None

    def keys_of_test(self) -> dict[str, Any]:
        """What the file says in place of the test that names it."""
        keys: dict[str, Any] = {"variants": self.variants, "factors": list(self.factors)}
        keys.update(regions=self.regions, predictions=self.predictions, cluster=self.cluster)
        return {key: value for key, value in keys.items() if value}


def are_templates(path: Path) -> bool:
    """Whether the file's name says that it holds templates."""
    return file_kind(path) in (".yaml", ".yml")


def read_templates(path: Path) -> tuple[Document, ItemTemplates]:
    """The file, with its keys checked as a test's are."""
    document = read_yaml(path)
    if isinstance(document.data, dict) and "templates" not in document.data and "models" in document.data:
        raise InputError("this is a study, and not templates of items. Name the file of the items.", path)
    file = document.validate(ItemTemplates)
    try:
        Items.model_validate({"items": str(path), **file.keys_of_test()})
    except ValidationError as error:
        raise document.error(*main_fault(error)) from None
    return document, file


def check_predictions(document: Document, file: ItemTemplates, cells: Sequence[Sequence[str]]) -> None:
    """Refuses, at its own line, a prediction that names what the items lack."""
    given = [file.predictions] if isinstance(file.predictions, str) else file.predictions
    keyed: list[tuple[str | int, str]] = list(given.items() if isinstance(given, dict) else enumerate(given))
    variants = [f"{','.join(cell)}:{region}" for cell in cells for region in file.regions]
    for key, text in keyed:
        try:
            parse_formula(text, variants)
        except ValueError as cause:
            fault = f"cannot use the prediction '{text[:200]}': {cause}"
            raise document.error(("predictions", key), fault) from None


def with_keys_of_files(settings: Settings, paths: Sequence[Path]) -> Settings:
    """The settings, with each key that they leave out and their files of templates give."""
    files = [path for path in paths if are_templates(path)]
    if settings.count and len(files) < len(paths):
        other = next(path for path in paths if path not in files)
        fault = "`count` says how many items to make from templates, and this file lists its items."
        raise InputError(f"{fault} Remove `count`, and choose among them with `where`.", other)
    wanted = [_left_out(settings, read_templates(path)[1].keys_of_test()) for path in files]
    if not any(wanted):
        return settings
    for path, own in zip(files, wanted, strict=True):
        for key in (key for key in {**own, **wanted[0]} if own.get(key) != wanted[0].get(key)):
            fault = f"its `{key}` is not that of {files[0].name}, which is in the same test."
            raise InputError(f"{fault} Give the test that key itself, or make two tests.", path)
    try:
        return settings.model_validate({**settings.model_dump(exclude_defaults=True), **wanted[0]})
    except ValidationError as error:
        given = ", ".join(f"`{key}`" for key in wanted[0])
        raise InputError(f"the file gives the test {given}, but {main_fault(error)[1]}", files[0]) from None


def _left_out(settings: Items, keys: dict[str, Any]) -> dict[str, Any]:
    if settings.good != "good" or settings.bad or settings.order:  # The test says which variant is right.
        keys.pop("variants", None)
    return {key: value for key, value in keys.items() if not getattr(settings, key)}
