import random

import rearing
from rearing.corpus.templates.sentences import make_sentences
from rearing.inputs.presets import presets


def test_from_the_file_to_the_report(tmp_path):
    rng, nouns = random.Random(0), ["the boy", "a ring", "the girl", "a ball", "him"]
    lines = ["He gave {} {}.".format(*rng.sample(nouns, 2)) for _ in range(300)]
    (tmp_path / "english.txt").write_text("\n".join(lines))
    small = {
        "corpus.text": tmp_path / "english.txt",
        "corpus.split_sentences": None,
        "corpus.train_words": 1000,
        "corpus.validation_words": 100,
        "corpus.tokenizer.vocabulary": 300,
        "models.gpt": {"type": "gpt", "layers": 1, "width": 8},
        "seeds": [1, 2],
        "tests.in-double-object.count": 8,
        "tests.in-prepositional.count": 8,
    }
    tables = rearing.run("new-verb", tmp_path / "out", overrides=small, jobs=1)
    assert set(tables["runs"]["status"]) == {"done"} and tables["answers"]["estimate"].notna().sum() == 4
    assert set(tables["exposures"]["in_corpus"]) == {24} and set(tables["exposures"]["seen"]) == {24 * 40}
    first = tables["phases"][tables["phases"]["phase"] == 1]
    assert first.groupby("seed")["validation_loss"].nunique().tolist() == [1, 1]
    assert len(list((tmp_path / "out/steps").glob("train-*"))) == 2 * (1 + 4)
    assert "the new word &#39;pilked&#39;" in (tmp_path / "out/report.html").read_text()


def test_the_items_share_no_noun_with_the_teaching_sentences():
    def words(text):
        return set("".join(letter if letter.isalpha() else " " for letter in text.lower()).split())

    taught = set()
    for name, path in presets("templates").items():
        if name.startswith("new-verb"):
            taught |= words(" ".join(make_sentences(path, 500, 0)))
    tested = words(presets("items")["new-verb"].read_text().partition("words:")[2])
    assert taught & tested <= {"a", "the", "some", "my", "his", "her"}
