from typing import Annotated, Literal

import pytest
from pydantic import Field

from rearing.errors import InputError
from rearing.inputs.yamlfile import OneOrMore, Strict, parse_yaml


class Ngram(Strict):
    type: Literal["ngram"]
    order: int = Field(3, ge=1, le=1000)


class Lstm(Strict):
    type: Literal["lstm"]


class File(Strict):
    model: Annotated[Ngram | Lstm, Field(discriminator="type")] | None = None
    words: Annotated[int, Field(gt=0)] | None = None
    batch: int | Literal["auto"] = "auto"
    seeds: Annotated[OneOrMore[int], Field(min_length=1, max_length=2)] = [1]
    sizes: dict[str, int] = {}
    rate: float = Field(0.1, gt=0, lt=2)
    match: Literal["refill", "none"] = "none"
    redraw: bool = False
    name: str = Field("a", min_length=1, max_length=7)
    pair: list[str] = []


def load(text):
    return parse_yaml(text, "f.yaml").validate(File)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "model:\n  order: 2\n  type: NGRAM",
            "line 3: model.type: there is no 'NGRAM' here. Did you mean 'ngram'?",
        ),
        ("model: {order: 2}", "model: the key 'type' is missing. Add it."),
        ("model: {type: ngram, order: 0}", "model.order: expected a number of at least 1, but found '0'."),
        ("model: {type: ngram, order: 2000}", "expected a number of at most 1,000,"),
        ("model: ngram", "but found 'ngram'. Put its key before it, as in {type: ngram}."),
        (
            "sizes: big",
            "expected `key: value` pairs, but found 'big'. Put its key before it, as in {KEY: big}.",
        ),
        ("match: Refill", "Did you mean 'refill'? Choose from: refill, none."),
        ("batch: big", "batch: expected an integer, such as 5000, or 'auto', but found 'big'."),
        ("seeds: [1, 2, 3]", "seeds: expected at most 2 of these, but found 3."),
        ("seeds: []", "seeds: the value is empty."),
        ("rate: 2", "expected a number below 2,"),
        ("rate: 0,5", "Write decimals with a point: 0.5."),
        ("rate: nan", "expected a finite number"),
        ("words: 100 000", "Write only its digits: 100000."),
        ("words: NA", "expected an integer, such as 5000, but found 'NA'."),
        ("redraw: maybe", "expected true or false, but found 'maybe'."),
        ("name: [a, b]", "expected one piece of text, but found a list."),
        ("name: abcdefgh", "expected text of at most 7 characters"),
        ("name: ''", "the value is empty."),
        ("pair: a", "expected a list, as in [a, b], but found 'a'."),
        ("words: x\nrate: x", "words: expected an integer, such as 5000, but found 'x'."),
    ],
)
def test_no_fault_is_told_in_pydantics_words(text, message):
    with pytest.raises(InputError) as refusal:
        load(text)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "words: 100.000",
        "batch: 100.000",
        "seeds: [1, 100.000]",
        "sizes: {a: 100.000}",
        "model: {type: ngram, order: 100.000}",
    ],
)
def test_a_whole_number_with_a_point_before_three_zeros_is_never_guessed(text):
    with pytest.raises(InputError, match="line 2: .*thousands or decimals.* Write 100000 or 100."):
        load(f"name: a\n{text}")


def test_numbers_that_can_mean_one_thing_are_read():
    read = load("{words: 100.0, rate: 1.000, name: 100.000, batch: 100_000}")
    assert (read.words, read.rate, read.name, read.batch) == (100, 1.0, "100.000", 100_000)
    with pytest.raises(InputError, match=r"Write 1500000\."):
        load("words: 1.500.000")
