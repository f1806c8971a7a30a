import pytest

from rearing.errors import InputError
from rearing.inputs.yamlfile import OneOrMore, Strict, parse_yaml, read_yaml


class Inner(Strict):
    size: int = 1


class Outer(Strict):
    words: OneOrMore[str]
    inner: Inner = Inner()


def load(text):
    return parse_yaml(text, "f.yaml").validate(Outer)


def test_codes_and_words_stay_as_typed():
    assert load("words: [00101, no, null, nan, 1e3, ~]").words == ["00101", "no", "null", "nan", "1e3", "~"]


def test_bom_and_crlf_change_nothing(tmp_path):
    path = tmp_path / "f.yaml"
    path.write_bytes(b"\xef\xbb\xbfwords: a\r\n\r\ninner:\r\n  size: 3\r\n")
    assert read_yaml(path).validate(Outer) == Outer(words=["a"], inner=Inner(size=3))


def test_merged_keys_give_way_to_own_ones():
    data = parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "f").data
    assert data["b"] == {"x": "1", "y": "3"}


BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("words: a\ninner:\n  Size: 2", r"line 3: inner.Size: unknown key 'Size'. Did you mean 'size'\?"),
        ("words: a\ninner: {size: big}", "line 2: inner.size: .*integer.*'big'"),
        ("words: a\ninner:\nsize: 2", "line 3: .*'size' belongs under 'inner'"),
        ("inner:\n  words: a", "line 2: .*key of the top level"),
        ("words: a\ninner: {size:2}", "line 2: 'size:2' .*space after the colon"),
        ("words: a\ninner:\n  size:2", "space after the colon"),
        ("words:a\ninner: {}", "colon needs a space"),
        ("words: a\ninner:\n  size: 1,000,000", "line 3: .*Drop the commas: 1000000"),
        ("words: a\ninner: {size: 1,000,000}", "line 2: .*Drop the commas"),
        ("inner: {}", "'words' is missing"),
        ("words: a\nwords: b", "line 2: the key 'words' appears twice"),
        ("words: a\ninner:\n\tsize: 2", "line 3: .*spaces, not tabs"),
        ("```yaml\nwords: a\n```", "line 1: .*Delete the lines of ```"),
        ("words:\xa0a\ninner: {}", "line 1: .*no-break space"),
        ("words: a\n---\nwords: b", "line 3: a second document"),
        ("words: *star", "names no earlier anchor"),
        ("words: a\x07", "control character"),
        ("", "has none"),
        ("words: " + "[" * 5000, "limit of 32 levels"),
        (BOMB, "limit of 300,000 values"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named_with_their_line(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_keys_and_values_are_normalised_even_when_escaped():
    assert parse_yaml('e\u0301: [mange\u0301, "mange\\u0301"]', "f").data == {"é": ["mangé", "mangé"]}
    with pytest.raises(InputError, match="half of a character"):
        parse_yaml('a: "\\ud800"', "f")


@pytest.mark.parametrize("name", ["toy.gr", "toy.yaml"])
def test_a_file_of_another_kind_is_not_given_advice_on_tabs(tmp_path, name):
    (tmp_path / name).write_text("# rules: mine\n1\tROOT\tS .\n2\tS\tNP VP\n")
    with pytest.raises(InputError, match="this is not a YAML file.*It starts '1.tROOT"):
        read_yaml(tmp_path / name)
