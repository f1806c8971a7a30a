"""The keys of a construction file."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rearing.inputs.yamlfile import OneOrMore, Strict

_Text = Annotated[str, Field(min_length=1)]
_Values = Annotated[OneOrMore[_Text], Field(min_length=1)]


def _bare_name(value: Any) -> Any:
    return {"is": value} if isinstance(value, str) else value


def _unnamed_part(value: Any) -> Any:
    return {"": value} if isinstance(value, str) else value


class ClassSchema(Strict):
    """Conditions on one word, which must all hold."""

    word: _Values = []
    regex: _Values = []
    tag: _Values = []
    pos: _Values = []
    lemma: _Values = []
    morph: _Values = []
    dep: _Values = []
    among: _Values = Field([], alias="is")
    unless: _Values = Field([], alias="not")


class NodeSchema(Strict):
    """One word of a dependency pattern, and how it stands to the nodes above it."""

    among: _Values = Field(["any"], alias="is")
    dep: _Values = []
    child_of: _Text = ""
    head_of: _Text = ""
    descendant_of: _Text = ""
    before: _Values = []
    after: _Values = []
    optional: bool = False
    absent: bool = False
    subtree: bool = False


class ExamplesSchema(Strict):
    """Sentences that must match, and sentences that must not."""

    positive: OneOrMore[_Text] = []
    negative: OneOrMore[str] = []


_Class = Annotated[OneOrMore[Annotated[ClassSchema, BeforeValidator(_bare_name)]], Field(min_length=1)]
_Part = Annotated[dict[str, str], BeforeValidator(_unnamed_part)]
_Tree = Annotated[dict[str, Annotated[NodeSchema, BeforeValidator(_bare_name)]], Field(min_length=1)]


class ConstructionSchema(Strict):
    """The top level of a construction file."""

    name: str = ""
    description: str = ""
    based_on: _Text = ""
    classes: dict[str, _Class] = {}
    pattern: Annotated[OneOrMore[_Part], Field(min_length=1)] = []
    tree: Annotated[OneOrMore[_Tree], Field(min_length=1, max_length=20)] = []
    filter: OneOrMore[str] | None = None
    optional_labels: OneOrMore[_Text] = []
    examples: ExamplesSchema = ExamplesSchema()
