import csv
import gzip
import re
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import pytest

from rearing.corpus.constructions import detect
from rearing.corpus.constructions.construction import load_construction, open_construction
from rearing.corpus.constructions.detect import Detector
from rearing.errors import InputError
from rearing.inputs.presets import locate, presets

LET_ALONE = """\
classes:
  link: {word: [let, café]}
pattern:
  - link: link word=alone
  - next: any?
examples:
  positive: No tea, let alone [next cake].
  negative: Let me alone.
"""


@pytest.fixture
def detector(tmp_path):
    def make(text=LET_ALONE, pipeline="blank:en", cache=None):
        (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
        return Detector(load_construction(tmp_path / "mine.yaml"), pipeline, cache)

    return make


@pytest.fixture(scope="module")
def aann(english_pipeline, tmp_path_factory):
    construction = load_construction(locate("construction", "aann"))
    return Detector(construction, english_pipeline, tmp_path_factory.mktemp("tags"))


def slots(detector, text):
    matches = dict(detector.find([text])).get(0, [])
    return [{name: text[start:end] for name, (start, end) in match.slots.items()} for match in matches]


def test_odd_white_space_and_spelling_hide_nothing(detector):
    found = detector()
    links = ["let  alone", "let\xa0alone", "LET\t\u200b alone", "Café alone", "cafe\u0301 alone"]
    for link in links:
        assert slots(found, f" no  tea, {link}  cake") == [{"link": link, "next": "cake"}]
    assert slots(found, "let alone") == [{"link": "let alone"}]


def test_overlapping_matches_are_one_instance(aann):
    assert slots(aann, "We had a lovely five school days and an  awful\xa0two nights.") == [
        {"article": "a", "adjective": "lovely", "numeral": "five", "noun": "school days"},
        {"article": "an", "adjective": "awful", "numeral": "two", "noun": "nights"},
    ]


def test_no_instance_forms_across_lines(aann):
    assert list(aann.find(["We need a", "lovely five days"])) == []


def test_an_endless_text_is_streamed_in_order(detector, monkeypatch):
    monkeypatch.setattr(detect, "SHARD_CHARACTERS", 50)
    texts = (["", f"let alone {n}", "let it alone"][n % 3] for n in count())
    assert [index for index, _ in islice(detector().find(texts), 20)] == list(range(1, 60, 3))


def test_an_edited_pattern_tags_only_what_the_filter_newly_passes(detector, tmp_path):
    texts = ["let alone tea", "leave alone", "nothing here"]
    first = detector(cache=tmp_path / "tags")
    assert [index for index, _ in first.find(texts)] == [0]
    second = detector(LET_ALONE.replace("café", "leave"), cache=tmp_path / "tags")
    assert [index for index, _ in second.find(texts)] == [0, 1]
    assert first.annotator.lines_annotated == second.annotator.lines_annotated == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("let alone [", "let aside [", "line 7: .*does not match.*read as: No tea , let aside cake"),
        ("Let me alone", "Let alone me", "line 8: .*matches 'Let alone me'"),
        ("alone [next cake]", "[next alone] cake", r"line 7: .*not as marked.*\[link let alone\]"),
        ("examples:", "filter: word=coffee\nexamples:", "line 8: .*the filter loses it"),
    ],
)
def test_a_failing_example_is_reported_with_its_line(detector, old, new, message):
    detector().check_examples()
    with pytest.raises(InputError, match=f"mine.yaml, {message}"):
        detector(LET_ALONE.replace(old, new)).check_examples()


def test_a_tag_that_the_pipeline_never_gives_is_refused(detector, english_pipeline):
    with pytest.raises(InputError, match="line 5: .*no tag 'nns'. Did you mean 'NNS'"):
        detector(LET_ALONE.replace("any?", "any | tag=nns"), english_pipeline).check_examples()


def test_classes_can_test_the_parse(detector, english_pipeline):
    text = """\
classes:
  verb: {pos: VERB, morph: VerbForm=Part|Tense=Past}
  other-verb: {is: verb, not: lemma=see}
  helper: {lemma: be, dep: auxpass}
pattern: [helper, verb: other-verb]
examples: {positive: It was eaten.}
"""
    found = slots(detector(text, english_pipeline), "The vases were broken, and he was seen and has eaten.")
    assert found == [{"verb": "broken"}]


@pytest.fixture(scope="module")
def annotators():
    """By the annotations that they make. Loading a pipeline for each preset would take most of the time."""
    return {}


@pytest.mark.parametrize("name", presets("construction"))
def test_presets_pass_their_examples(name, english_pipeline, annotators):
    detector = Detector(load_construction(locate("construction", name)), english_pipeline)
    detector.annotator = annotators.setdefault(detector.annotator.made, detector.annotator)
    detector.check_examples()


def test_the_manuals_examples_pass(detector, english_pipeline, tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "constructions.md").read_text(encoding="utf-8")
    files = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert len(files) == 5
    for text in files:
        detector(text, english_pipeline if text.isascii() else "blank:zh").check_examples()
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    doubled = Detector(open_construction("mine.py:doubled", tmp_path))
    assert slots(doubled, "I had had this island") == [{"first": "had", "second": "had"}]


def published(shared_data, name):
    with gzip.open(shared_data / "aann" / "detector" / name, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_recall_and_precision_on_the_authors_labels(aann, shared_data):
    rows = published(shared_data, "dev_annotated_1k.csv.gz")
    found = {index for index, _ in aann.find(row["sentence"] for row in rows)}
    true = {index for index, row in enumerate(rows) if row["aann"] == "1"}
    assert len(true) == 24
    assert len(found & true) >= 23
    assert len(found & true) / len(found) >= 0.75


@pytest.fixture(scope="module")
def detections(shared_data):
    return [row["full_sentence"] for row in published(shared_data, "detected_aanns_even_rows.csv.gz")]


def test_most_published_detections_are_found_and_the_filter_loses_none(aann, detections):
    assert len(detections) == 1184
    found = dict(aann.find(detections))
    assert len(found) >= 0.85 * len(detections)
    stopped = [text for text in detections if not aann.passes_filter(text)]
    assert stopped and not list(Detector(replace(aann.construction, filter=None)).find(stopped))


@pytest.mark.parametrize(
    "restyle", [str.upper, lambda text: "-" + re.sub(r"[.,;:!?\"]", "", text.lower())], ids=["upper", "bare"]
)
def test_capitals_and_missing_punctuation_cost_few_instances(aann, detections, restyle):
    texts = [detections[index] for index, _ in aann.find(detections[::6])]
    assert len(list(aann.find(map(restyle, texts)))) >= 0.9 * len(texts)
