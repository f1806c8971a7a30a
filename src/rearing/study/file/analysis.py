"""What is asked of the statistics."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from rearing.inputs.names import Name
from rearing.inputs.yamlfile import OneOrMore, Strict


class Wals(Strict):
    table: str | None = None
    count: Literal["spread", "complete"] = "spread"


class Regression(Strict):
    formula: str = "default"
    cluster: str = "condition"


class Figure(Strict):
    test: str
    show: Literal["score", "accuracy"] = "score"
    rows: dict[Name, Annotated[dict[Name, str], Field(min_length=1)]] = Field(min_length=1)
    lines: OneOrMore[str] = []


class Analysis(Strict):
    figures: dict[Name, Figure] = {}
    covariates: str | None = None
    wals: Wals | None = None
    switches: OneOrMore[str] | None = None
    effects: OneOrMore[str] | None = None
    alignment: str | None = None
    within: str | None = None
    regression: Annotated[
        Regression | None, BeforeValidator(lambda v: {"formula": v} if isinstance(v, str) else v)
    ] = None
