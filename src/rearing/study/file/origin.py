"""The keys that say where a corpus comes from. The corpus, a condition and a phase may each have them."""

from typing import Annotated, Any, Self, get_args

from pydantic import (
    AfterValidator,
    Field,
    GetJsonSchemaHandler,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from rearing.inputs.families import choose_member, key_of, keys_of
from rearing.inputs.yamlfile import Strict, refuse_unknown_key
from rearing.sources import Source

SOURCE_KEYS = [key_of(member) for member in get_args(Source)]
MAX_PARTS = 100
MAX_TOKENS = 10**12


def _some_tokens(tokens: int) -> int:
    if not 0 < tokens <= MAX_TOKENS:
        raise ValueError(f"a budget of {tokens:,} tokens cannot be met. Give 1 or more, or remove the key.")
    return tokens


Budget = Annotated[int, AfterValidator(_some_tokens)]


class WithSource(Strict):
    """A part of the study file in which a source's keys stand beside the part's own."""

    source: Source | None = None

    @classmethod
    def written_keys(cls) -> dict[str, Any]:
        own = {name: kind for name, kind in super().written_keys().items() if name != "source"}
        return {**keys_of(Source), **own}

    @model_validator(mode="wrap")
    @classmethod
    def _gather_source(cls, written: Any, validate: Any) -> Any:
        if not isinstance(written, dict):
            return validate(written)
        own: dict[str, Any] = {}
        others: dict[str, Any] = {}
        for key, value in written.items():
            refuse_unknown_key(key, cls.written_keys())
            (own if key in cls.model_fields else others)[key] = value
        if others and not set(others) & set(SOURCE_KEYS):
            raise ValueError(
                f"`{next(iter(others))}` belongs to a source, and none is named beside it. "
                f"Add one of the keys {', '.join(SOURCE_KEYS)} here, or move it to where one stands."
            )
        if others:
            own["source"] = choose_member(Source, "a source", others)
        return validate(own)

    @model_serializer(mode="wrap")
    def _as_written(self, plain: SerializerFunctionWrapHandler) -> dict[str, Any]:
        values = plain(self)
        source = values.pop("source", None) or {}
        return {**source, **values}

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema)["properties"]
        properties.pop("source", None)
        for member in get_args(Source):
            theirs = handler.resolve_ref_schema(handler(member.__pydantic_core_schema__))["properties"]
            for key, kind in theirs.items():
                same = properties.get(key, kind) == kind
                properties[key] = kind if same else {"anyOf": [properties[key], kind]}
        return schema


class Share(WithSource):
    """One source of a mixture, or else the corpus's. Shares count against each other: 3 and 1 are 75:25."""

    share: float = Field(1, ge=0, le=MAX_TOKENS)


class Origin(WithSource):
    """A source or a mixture of sources, or neither, and how many of its tokens to take."""

    mix: list[Share] = Field([], max_length=MAX_PARTS)
    train_tokens: Budget | None = None

    @property
    def names_text(self) -> bool:
        return self.source is not None or bool(self.mix)

    @property
    def reads_corpus(self) -> bool:
        """Whether it, or a part of its mixture, has no source but the corpus's."""
        return not self.names_text or any(part.source is None for part in self.mix)

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.source is not None and self.mix:
            key = key_of(type(self.source))
            raise ValueError(f"give `mix` or `{key}`, not both. To mix it in, list it under `mix`.")
        if len({"share" in part.model_fields_set for part in self.mix}) > 1:
            raise ValueError("give every part of the mixture a `share`, or none for equal shares.")
        if self.mix and not any(part.share for part in self.mix):
            raise ValueError("every `share` of this mixture is 0. Raise one.")
        return self
