import numpy as np
import pandas as pd
import pytest

from rearing.analysis.metrics import metric_values
from rearing.errors import InputError
from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items
from rearing.scoring.measures.accuracy import judge
from rearing.scoring.scorers.score_files import read_scores

ITEMS = "item,good,bad\n2,a,b\n007,c,d\n"


@pytest.fixture
def read(suite, tmp_path):
    def given(text, unigram=None, **options):
        (tmp_path / "scores.csv").write_text(text)
        (tmp_path / "unigram.csv").write_text(unigram or "")
        test, unigram = suite(ITEMS), unigram and tmp_path / "unigram.csv"
        return test, read_scores(tmp_path / "scores.csv", test, id="item", unigram=unigram, **options)

    return given


def test_a_wide_table_of_means_in_another_base(read):
    test, scores = read(
        "Item;Bad_P;Good_P\n007;-1;-2\n7;-9;-9\n2.0;-4;-3\nother;;\n",
        "item,good_p,bad_p\n2,-1,-1\n007,-9,-1\n",
        columns="{variant}_p",
        values="mean",
        base="10",
    )
    assert scores["mean"].tolist() == pytest.approx(np.log([1e-3, 1e-4, 1e-2, 1e-1]))
    assert scores[["logprob", "tokens"]].isna().all(axis=None)
    verdicts = judge(test, scores, "slor")
    assert verdicts["score"].tolist() == pytest.approx([np.log(1e-3) + 1, np.log(1e-2) + 9])
    assert (verdicts["correct_slor"].tolist(), verdicts["correct_mean"].tolist()) == ([1, 1], [1, 0])
    assert verdicts[["correct_logprob", "score_logratio"]].isna().all(axis=None)
    with pytest.raises(InputError, match="means with no token counts"):
        judge(test, scores, "logprob")


def test_the_long_form_keeps_its_counts_and_unigram_scores(read):
    rows = "007,bad,-8,4,-2\n007,good,-6,2,-7\n2,good,-1,1,-1\n2,bad,-3,1,-1\n"
    _, scores = read("item,variant,logprob,tokens,unigram_logprob\n" + rows)
    assert metric_values(scores, "slor").tolist() == [0, -2, 0.5, -1.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,good,bad\n2,-1,-1\n7,-1,-1\n", "no row for item '007'"),
        ("item,good,bad\n2,-1,-1\n007,-1,\n", "line 3: the bad is empty"),
        ("item,good,bad\n2,-1,-inf\n007,-1,-1\n", "line 2: the bad is '-inf'"),
        ("item;good;bad\n2;-1,5;-1\n007;-1;-1\n", "line 2: .*decimal comma"),
        ("item,good,bad\n2,-1,-1\n007,3.5,-1\n", "line 3: the good is 3.5.*surprisals"),
        ("item,good,bad\n2,-1,-1\n2.0,-1,-1\n", "line 3: item '2' was scored on line 2"),
        ("item,good,bad\n2,\u22121,-1\n007,-1,-1\n", "line 2: .*minus as a hyphen"),
        ("item,good,bad_score\n2,-1,-1\n", "no column 'bad'"),
        ("item,variant,logprob\n2,good,-1\n", "no row for item '2', variant 'bad'"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("order", ["aann", "naan", "anan"])
def test_the_published_scores_give_the_published_results(shared_data, order):
    folder = shared_data / "aann"
    settings = Items(
        items=f"{order}_corruption.csv.gz",
        id="idx",
        good="construction",
        bad=["order_swap", "no_article", "no_modifier", "no_numeral"],
        join={"rated": {"table": "rated_items.csv", "on": "idx"}},
        where={"in_test": {"among": "1"}},
    )
    test = read_test(settings, (folder / "stimuli").joinpath)
    expected = pd.read_csv(folder / "scores" / "expected.csv").query("test == @order")
    for row in expected.itertuples():
        if row.score == "slor":
            runs = (folder / "scores" / f"mahowald-{order}").glob(f"smolm-autoreg-bpe-{row.model}-*")
        else:
            runs = [folder / "scores" / f"{row.model}.csv.gz"]
        corpus = row.model.removeprefix("fourgrams/")
        unigram = folder / "scores" / "unigrams" / f"{corpus}.csv.gz" if "slor" in row.score else None
        layout = {"id": "idx", "columns": "{variant}_score", "values": "mean", "unigram": unigram}
        base = "10" if "gram" in row.model else "e"
        scores = [read_scores(run, test, base=base, **layout) for run in runs]
        verdicts = pd.concat(judge(test, one, "slor" if unigram else "mean") for one in scores)
        # The authors count any margin as a win.
        assert (verdicts["margin"] > 0).mean() == pytest.approx(row.accuracy, abs=1e-6), row.model
        assert verdicts["correct"].mean() == pytest.approx(row.accuracy, abs=1e-6), row.model
        if row.score == "slor":
            assert verdicts["score"].mean() == pytest.approx(row.mean_slor, abs=1e-6)
