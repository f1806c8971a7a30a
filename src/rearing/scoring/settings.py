"""What a test is: where its items are, and how they are scored."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from rearing.inputs.yamlfile import OneOrMore, Strict

Column = Annotated[str, Field(min_length=1), AfterValidator(str.lower)]
Metric = Literal["logprob", "mean", "slor"]


class Join(Strict):
    """Another table whose columns the items gain. Items with no row in it are left out."""

    table: str
    on: Column


class Where(Strict):
    above: float | None = None
    below: float | None = None
    among: OneOrMore[str] | None = None


class Items(Strict):
    items: str
    id: Column = "item"
    good: Column = "good"
    bad: OneOrMore[Column] = []
    sentence: Column | None = None
    join: dict[str, Join] = {}
    where: dict[Column, Where] = {}
    exclude: OneOrMore[str] = []
    cluster: Column | None = None


class Test(Items):
    metric: Metric = "logprob"
    search: Literal["sentence", "phrase"] = "sentence"
    end: bool = False
