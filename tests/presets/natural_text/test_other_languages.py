"""The presets whose edits make another language."""

from pathlib import Path


def test_impossible(shrunk, excerpt, one_pipeline):
    text = {"corpus.text": excerpt("childes_ud", 500), "corpus.train_words": 1500}
    tables = shrunk("impossible", text, "answer-counting")
    sizes = tables["accounting"].set_index("condition")
    assert sizes["utterances"].nunique() == 1 and sizes["utterances_removed"]["hop"] > 0
    tokens = sizes["tokens_final"]
    assert tokens["english"] == tokens["shuffled"] == tokens["shuffled-afresh"] < tokens["reversed"]
    assert tokens["marked"] == tokens["half-reversed"] and tokens["hop"] == tokens["no-hop"]


def test_counterfactual_order(shrunk, excerpt, one_pipeline):
    few = {
        f"tests.{test}.where": {"item": {"below": 5}} for test in ("determiners", "reflexives", "passives")
    }
    few["tests.passives.items"] = "data:blimp/passive_1.jsonl"
    text = {"corpus.text": excerpt("novels_1900_1929", 200), "corpus.train_words": 1200}
    tables = shrunk("counterfactual-order", text | few, "answer-objects")
    assert (tables["accounting"]["utterances_rewritten"] > 0).sum() == 4
    assert tables["accounting"]["utterances"].nunique() == 1


def test_datives(shrunk, excerpt, one_pipeline):
    path = excerpt("novels_1900_1929", 150)
    datives = "".join(
        f"She gave the boy {n} books.\nHe sent {n} letters to the king.\n" for n in range(2, 12)
    )
    Path(path).write_bytes(path.read_bytes() + datives.encode())
    tables = shrunk(
        "datives",
        {"corpus.text": path, "corpus.train_words": 1200, "tests.datives.count": 80},
        "answer-long-first",
    )
    counts = tables["instances"].groupby("condition")["in_corpus"].sum()
    assert counts["english"] > 0 and not counts.drop("english").any()
    assert tables["accounting"]["tokens_final"].nunique() == 1
