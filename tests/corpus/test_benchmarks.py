"""The figures in docs/constructions.md come from these scripts."""

import runpy
from pathlib import Path

import pytest

from rearing.corpus.constructions.construction import open_construction


def script(name):
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / f"{name}.py"))


@pytest.mark.parametrize(
    ("preset", "file", "least"),
    [
        ("dt-ann", "dtann_sentences", 0.95),
        ("a-few", "indef_articles_with_text", 0.88),
        ("measure-singular", "measure_nouns_with_text", 0.22),
        ("article-adjective", "old_detector_only", 0.96),
    ],
)
def test_the_share_of_published_detections_does_not_fall(shared_data, english_pipeline, preset, file, least):
    related = script("related_detections")
    texts = related["sentences"](shared_data / "aann" / "related", related["Published"](preset, file), 120)
    unmatched, filtered = related["missed"](preset, texts)
    assert len(texts) == 120 and len(filtered) <= 1
    assert 1 - (len(unmatched) + len(filtered)) / len(texts) >= least


def test_the_search_for_losses_finds_all_that_a_filter_loses(tmp_path, english_pipeline):
    (tmp_path / "mine.yaml").write_text("based_on: aann\nfilter: word=good")
    lost = ["It was a lovely five days.", "It took an extra 3½ hours."]
    lines = [*lost, "A good ten days.", "It took a man two days.", "A dog barks."]
    suspects, found = script("find_speed")["losses"](open_construction("mine.yaml", tmp_path), lines)
    assert (suspects, [line for line, _ in found]) == (3, lost)
