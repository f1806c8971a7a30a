import numpy as np
import pandas as pd
import pytest

from rearing.analysis.regions import is_region_name, parse_formula

TABLE = pd.DataFrame(
    {
        "What,+gap:verb+1": [1.0, 2.0],
        "What,+gap:end": [4.0, 8.0],
        "What,no-gap:object": [16.0, np.nan],
        "What,no-gap:end": [32.0, 64.0],
        "1,+gap:end": [128.0, 256.0],
    }
)
VARIANTS = list(TABLE)


@pytest.mark.parametrize("variants", [VARIANTS, None])
@pytest.mark.parametrize(
    ("text", "bits"),
    [
        ("end[what, +gap]", [4, 8]),
        ("END [ WHAT,+Gap ] - end[what, no-gap]", [-28, -56]),
        ("end[what, no\N{MINUS SIGN}gap] \N{MINUS SIGN} (end[1, +gap] - verb+1[what, +gap])", [-95, -190]),
        ("object[what, no-gap] + object[what, +gap]", [16, 0]),
        ("All[what, no-gap]-all[what, +gap]", [43, 54]),
        ("1-end[what, +gap]", [-3, -7]),
        ("-(end[what, +gap] + 2 * end[1, +gap]) / (1 + 3)", [-65, -130]),
        ("end[what, +gap] * -0.5", [-2, -4]),
        ("(*;%What,+gap%)", [5, 10]),
    ],
)
def test_a_number_is_in_bits(text, variants, bits):
    formula = parse_formula(text, variants, claim=False)
    assert (formula.is_claim, formula.of_table(TABLE).tolist()) == (False, bits)


def test_a_claim_gives_its_margin_and_its_chance():
    text = "[end[what, +gap] < 5] & [END[What, +gap] / 2 < end[what, no-gap]]"
    formula = parse_formula(text, VARIANTS, claim=False)
    assert (formula.is_claim, formula.of_table(TABLE).tolist()) == (True, [1, -3])
    assert formula.regions == [("What,+gap", "end"), ("What,no-gap", "end")]
    assert formula.chance() == pytest.approx(0.5, abs=0.002)


def test_the_plain_form_names_a_suites_regions_by_number():
    variants = ["a:6", "A:6", "b:6"]
    assert parse_formula("6[A] < 6[B]", variants) == parse_formula("(6;%A%) < (06;%b%)")


def test_an_item_that_lacks_a_whole_cell_has_no_value():
    table = TABLE.assign(**{"1,+gap:end": [np.nan, 1.0]})
    bits = parse_formula("end[1, +gap] + 1", claim=False).of_table(table)
    assert np.isnan(bits[0]) and bits[1] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("edn[what, +gap]", r"no region 'edn'. Did you mean 'end'\? Choose from: verb\+1, end, object, all"),
        ("end[what, gap]", r"factor no. 2 has no level 'gap'.*Choose from: \+gap, no-gap"),
        ("end[+gap, what]", "in the order of the factors"),
        ("end[what]", r"no cell \[what\]. Give one level of each factor. Choose from: \[What, \+gap\], "),
        ("end[1, no-gap]", r"no cell \[1, no-gap\]"),
        ("end - 1", r"not 'end'. Write it as in object\[What, \+gap\] - object\[1, \+gap\]"),
        ("end[1, +gap] * end[1, +gap]", "not by a region"),
        ("1 / end[1, +gap]", "not by a region"),
        ("end[1, +gap] / (2 - 2)", "divides by zero"),
        ("(end[1, +gap] < 1) * 2", "'\\*' needs a number on each side"),
        ("-(end[1, +gap] < 1)", "'-' needs a number after it"),
        ("end[1, +gap] end[1, +gap]", r"an operator was expected before end\[1, \+gap\]"),
        ("1 + 1", "names no region"),
        ("", "ends too soon"),
    ],
)
def test_a_fault_has_its_cause_and_its_fix(text, message):
    with pytest.raises(ValueError, match=message):
        parse_formula(text, VARIANTS, claim=False)


def test_a_number_is_no_claim_and_pairs_have_no_regions():
    with pytest.raises(ValueError, match="must compare regions"):
        parse_formula("end[1, +gap]", VARIANTS)
    with pytest.raises(ValueError, match="the test has no regions"):
        parse_formula("end[good] < end[bad]", ["good", "bad"])


@pytest.mark.parametrize("name", ["np.1", "spill-over", "region 2", "2nd verb", "6", "क्रिया", "动词"])
def test_a_region_may_have_any_ordinary_name(name):
    assert is_region_name(name)
    assert parse_formula(f"1 < {name}[a]", [f"a:{name}"]).regions == [("a", name)]
    assert not any(map(is_region_name, [f"{name} (x)", f"{name}:x", "all"]))
