"""JSON Schemas of the files that users write, so that editors complete and check them."""

from importlib import import_module
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

SCHEMAS = {
    "study": "rearing.study.file.top_level:StudyFile",
    "construction": "rearing.corpus.constructions.schema:ConstructionSchema",
    "grammar": "rearing.languages.categorial.schema:GrammarFile",
    "rules": "rearing.languages.weighted.reading.schema:WeightedFile",
    "site": "rearing.study.engine.cluster.site:Site",
    "items": "rearing.scoring.items.templates.schema:ItemTemplates",
    "templates": "rearing.corpus.templates.sentences:TemplatesFile",
}
_SCALAR = {"type": ["string", "number", "boolean"]}
# A swept value, or a number such as 1e-3, which YAML 1.1 takes for text.
_AS_TEXT = {"type": "string", "pattern": r"^(\$\w+|[-+]?[\d.]+([eE][-+]?\d+)?)$"}


def json_schema(kind: str) -> dict[str, Any]:
    module, name = SCHEMAS[kind].split(":")
    schema = getattr(import_module(module), name).model_json_schema(schema_generator=_AsTyped)
    if kind == "study":
        schema["required"].remove("name")  # The file's name stands in for it.
    return {"$schema": _AsTyped.schema_dialect, **schema, "title": f"Rearing {kind}"}


class _AsTyped(GenerateJsonSchema):
    """Describes what may be typed, which is more than what is left after validation.

    Editors must accept every valid file. They may accept one that `rearing plan` refuses.
    """

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return dict(_SCALAR)  # An editor reads 007 as a number, where Rearing keeps the text.

    def int_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [super().int_schema(schema), _AS_TEXT]}

    def float_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": [super().float_schema(schema), _AS_TEXT]}

    def bool_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": ["boolean", "string"]}  # Such as yes, or a swept value.

    def literal_schema(self, schema: Any) -> dict[str, Any]:
        values = [*schema["expected"], *(int(v) for v in schema["expected"] if str(v).isdigit())]
        return {"anyOf": [{"enum": values}, {"type": "string", "pattern": r"^\$\w+$"}]}

    def dict_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": self.generate_inner(schema["values_schema"])}

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        return self.get_flattened_anyof([self.generate_inner(one) for one in schema["choices"].values()])

    def function_before_schema(self, schema: Any) -> dict[str, Any]:
        """Such a validator lets a value be written in short: one for a list, or a word for a mapping."""
        full = super().function_before_schema(schema)
        if "properties" in full or "json_schema_input_schema" in schema:
            return full
        if "items" in full:
            return {"anyOf": [full, full["items"], _SCALAR]}
        return {"anyOf": [full, _SCALAR, {"type": "array"}]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False
