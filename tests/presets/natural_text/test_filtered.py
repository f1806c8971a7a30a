import pytest

from rearing.report.figures import maps

TESTS = ["determiners", "reflexives", "passives-1", "passives-2", "distractors", "polarity"]


def test_from_its_file_to_its_heat_map(shrunk, excerpt, one_pipeline, tmp_path, monkeypatch):
    drawn, draw = {}, maps.one_scale

    def noting(cells, unit, diverging):
        drawn[unit] = cells
        return draw(cells, unit, diverging)

    monkeypatch.setattr(maps, "one_scale", noting)
    few = {f"tests.{test}.where": {"item": {"below": 12}} for test in TESTS}
    text = {"corpus.text": excerpt("novels_1900_1929", 300), "corpus.train_words": 2400}
    tables = shrunk("filtered", text | few, "contrasts-by-test")

    assert tables["accounting"]["tokens_final"].nunique() == 1
    assert not tables["accounting"]["tokens_copied"].any()
    counts = tables["instances"].set_index(["condition", "construction"])["in_corpus"]
    for construction in counts["full"].index:
        assert counts[f"no-{construction}", construction] == 0 < counts["full", construction]

    accuracy = tables["items"].groupby(["condition", "test"])["correct"].mean().astype(float)
    cells = drawn["difference, points"].set_index(["label", "column"])["shade"]
    assert len(cells) == 5 * 6 and cells.any()
    for (condition, test), points in cells.items():
        assert points == pytest.approx(100 * (accuracy[condition, test] - accuracy["full", test]))
    aimed = zip(["no-determiner-noun", "no-reflexive", "no-passive", "no-passive"], TESTS, strict=False)
    answers = tables["answers"].set_index("question")["estimate"]
    assert answers["accuracy"] == pytest.approx(cells[list(aimed)].mean() / 100)
    assert "accuracy less that of full" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
