"""Whole studies on other kinds of corpus, with code of the user, and with several tokenizers."""

import pandas as pd
import pytest

import rearing

pytestmark = pytest.mark.usefixtures("done", "no_page")
NGRAM = {"models": {"gram": {"type": "ngram", "order": 2}}}
CODE = """\
def very(text):
    return "very big" in text

def huge(text):
    return text.replace("very big", "huge")
"""
TREE = """\
name: object
tree:
  - verb: pos=VERB
    object: {dep: obj, child_of: verb}
"""


def instances(results):
    return results["instances"].set_index("condition")["in_corpus"].to_dict()


def test_json_lines_and_parquet_give_the_same_study_as_text(study):
    plain = rearing.run(study, "out", overrides=NGRAM)
    for name, source in (("a", "text/a.txt"), ("extra", "extra.txt")):
        table = pd.DataFrame({"text": "unused", "Body": (study.parent / source).read_text().splitlines()})
        table.to_json(f"{name}.jsonl", orient="records", lines=True)
        table.to_parquet(f"{name}.parquet")
    for ending in ("jsonl", "parquet"):
        files = {"corpus.text": f"a.{ending}", "conditions.enriched.0.inject": f"extra.{ending}"}
        results = rearing.run(study, "out", overrides=NGRAM | files | {"corpus.column": "Body"})
        assert results["scores"].equals(plain["scores"])


def test_the_users_code_is_part_of_the_key(study, edit):
    (study.parent / "mine.py").write_text(CODE)
    edit(study, "{remove: very.yaml}", "{remove: 'mine.py:very'}")
    edit(study, "{inject: extra.txt, times: 3}", "{rewrite: 'mine.py:huge'}")
    found = instances(rearing.run(study, "out", overrides=NGRAM))
    assert found["original"] > found["removed"] == found["enriched"] == 0
    edit(study.parent / "mine.py", '"huge"', '"very big big"')
    assert instances(rearing.run(study, "out", overrides=NGRAM))["enriched"] == found["original"]
    edit(study.parent / "mine.py", '"very big" in', '"very big cats" in')
    assert 0 < instances(rearing.run(study, "out", overrides=NGRAM))["original"] < found["original"]


def test_a_treebank_is_searched_by_its_own_trees(study, edit):
    sentences = []
    for number in range(200):
        words = [("猫", "NOUN", 3, "nsubj"), (f"魚{number % 7}", "NOUN", 3, "obl" if number % 4 else "obj")]
        words += [("見る" if number % 4 else "食べる", "VERB", 0, "root")]
        rows = (
            f"{n}\t{w}\t_\t{pos}\t_\t_\t{head}\t{dep}\t_\t_\n"
            for n, (w, pos, head, dep) in enumerate(words, 1)
        )
        sentences.append("".join(rows))
    (study.parent / "trees.conllu").write_text("\n".join(sentences), "utf-8")
    (study.parent / "very.yaml").write_text(TREE)
    edit(study, "text: text\n  pipeline: blank:en", "text: trees.conllu")
    results = rearing.run(study, "out", overrides=NGRAM)
    removed = results["changes"].query("action == 'removed'")
    assert removed["text"].str.endswith("食べる").all()
    assert 30 < instances(results)["original"] <= 50
    assert instances(results)["removed"] == 0
    assert results["edits"]["note"].str.contains("2 lack the annotations to be searched for object").any()


def test_models_use_their_own_conditions_tokenizer(study):
    (study.parent / "extra.txt").write_text("the fish\n")
    settings = {"corpus.tokenizer.per_condition": True, "models.gram": NGRAM["models"]["gram"]}
    results = rearing.run(study, "out", overrides=settings | {"conditions.enriched.0.times": 30})
    own = results["accounting"].set_index("condition")["tokens_own"]
    assert results["accounting"]["tokens_final"].nunique() == 1 < own.nunique()
    assert list(results["runs"]["tokens_trained"]) == list(own[results["runs"]["condition"]])
    tokens = results["scores"].query("item == '007' and variant == 'good'").groupby("condition")["tokens"]
    assert tokens.max()["enriched"] < tokens.min()["original"]
