import pytest

from rearing.corpus.constructions.construction import open_construction
from rearing.corpus.constructions.detect import Detector, Match
from rearing.errors import InputError


@pytest.fixture
def load(tmp_path):
    def load(body, head="def detect(text):"):
        (tmp_path / "mine.py").write_text(f"import itertools, re\n{head}\n    {body}\n")
        return open_construction("mine.py:detect", tmp_path)

    return load


def find(construction, *texts):
    detector = Detector(construction, "no_such_pipeline")
    detector.check_examples()
    return dict(detector.find(texts))


@pytest.mark.parametrize(
    ("body", "matches"),
    [
        ("return 'tea' in text", [Match(0, 14, {})]),
        ("return re.search('(?P<drink>tea)(?P<plural>s)?', text)", [Match(3, 6, {"drink": (3, 6)})]),
        ("return re.finditer('tea', text)", [Match(3, 6, {}), Match(11, 14, {})]),
        ("return re.search('no(?= (?P<drink>tea))', text)", [Match(0, 6, {"drink": (3, 6)})]),
        ("yield from [re.search('tea', text), None] * 2", [Match(3, 6, {})]),
    ],
    ids=range(5),
)
def test_what_a_function_may_return(load, body, matches):
    assert find(load(body), "coffee", "no tea, no tea") == {1: matches}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "line 3: ZeroDivisionError.*on the utterance 'no tea'"),
        ("yield re.search('(', text)", "line 3: .*unterminated"),
        ("raise SystemExit(0)", "line 3: SystemExit"),
        ("return (", "line 3: SyntaxError"),
        ("return text.find('tea')", "line 2: detect returned 3, but must return"),
        ("return re.search('tea', text[1:])", "line 2: .*another string"),
        ("return re.search('(?P<a>no (?P<b>tea))', text)", "line 2: .*'a' and 'b', which overlap"),
        ("return itertools.repeat(True)", "line 2: .*over the limit"),
    ],
    ids=range(8),
)
def test_a_fault_points_to_the_users_line(load, body, message):
    with pytest.raises(InputError, match=f"^mine.py, {message}"):
        find(load(body), "no tea")


def test_a_wrong_signature_or_name_is_explained(load):
    with pytest.raises(InputError, match="line 2: TypeError.*called with one text"):
        find(load("pass", "def detect(matcher, doc, match):"), "no tea")
    with pytest.raises(InputError, match="no function 'detect'. Did you mean 'detects'"):
        find(load("pass", "def detects(text):"), "no tea")


def test_the_source_is_the_fingerprint_and_loading_runs_none_of_it(load, tmp_path):
    first = load("raise ValueError", "if True:")
    assert (first.name, first.files, first.is_code) == ("detect", (tmp_path / "mine.py",), True)
    assert open_construction(f"{first.files[0]}:detect").fingerprint == first.fingerprint
    assert load("raise KeyError", "if True:").fingerprint != first.fingerprint
