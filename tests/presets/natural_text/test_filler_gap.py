import math

import pytest


def test_from_its_file_to_its_report(shrunk, excerpt, one_pipeline, tmp_path):
    text = {"corpus.text": excerpt("novels_1900_1929", 200), "corpus.train_words": 1200}
    tables = shrunk("filler-gap", text | {"sweep.dose": [0, 10, 100], "tests.gaps.count": 16}, "answer-dose")

    sizes = tables["accounting"].set_index("condition")
    assert sizes["tokens_final"].nunique() == 1
    assert dict(sizes["utterances_injected"]) == {"natural": 0, "dose-0": 0, "dose-10": 10, "dose-100": 100}
    gaps = tables["instances"].set_index("condition")["in_corpus"]
    assert gaps["dose-0"] == 0 < gaps["natural"] and gaps["dose-100"] > 80

    # The formula is in bits, and the margin of the items' own prediction is the same in nats.
    margins = tables["items"].query("test == 'gaps:licensing'").groupby("condition")["margin"].mean()
    bits, answers = margins / math.log(2), tables["answers"].set_index("question")["estimate"]
    assert answers["natural"] == pytest.approx(bits["natural"] - bits["dose-0"], rel=1e-3)
    assert answers["dose"] == pytest.approx((bits["dose-100"] - bits["dose-0"]) / 2, rel=1e-3)
    assert "raise the expectation" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
