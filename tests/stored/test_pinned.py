"""`run` on a folder of a released format must find its work there. See benchmarks/pinned_studies.py."""

import tarfile
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

from rearing.study.file.load import load_study
from rearing.study.format1 import keep_keys
from rearing.study.steps.plan import make_plan

STUDIES = {1: ["edits", "tokenizers", "grammar"]}
STUDIES[2] = [*STUDIES[1], "sources", "translations", "objectives", "continued"]
STUDIES[2] += ["switches", "generation", "first-phases"]


@pytest.fixture(autouse=True)
def unpacked(number, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name(f"format-{number}-pinned.tar.xz")) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def tables(folder):
    paths = Path(folder).glob("results/*.csv")
    return {path.name: pd.read_csv(path, dtype={"condition": str, "item": str}) for path in paths}


def steps(folder):
    return {path.name: (path / "step.json").stat().st_mtime_ns for path in Path(folder).glob("steps/*")}


def assert_same_tables(folder, stored):
    now = tables(folder)
    assert len(stored) >= (10 if folder == "translations" else 11)
    for name, table in stored.items():
        table = table.drop(columns="note", errors="ignore")  # Its wording may be improved.
        pd.testing.assert_frame_equal(now[name][table.columns], table, obj=name, atol=1e-4)


def redone_since_format_1(study):
    # Models that were trained elsewhere are scored again, and injected lines are sought in validation text.
    redone = {"baseline", "outside", "validation"}
    redone |= {"words", "unseen"}  # Format 1 did not look for the tests' words in the training text.
    redone |= {"references"}  # Nor did it set a unigram and a trigram beside each perplexity.
    if study == "grammar":  # Nor did a contrast between languages count their sentences.
        redone |= {"probe", "reread"}
    return redone


@pytest.mark.parametrize("number, study", [(number, name) for number in STUDIES for name in STUDIES[number]])
def test_a_folder_opens_whole_and_a_run_trains_nothing(number, study, cli, monkeypatch):
    # Drawing takes longer than all the rest, and test_stored.py draws reports of each format too.
    if number == 2 and study != "objectives":
        monkeypatch.setattr("rearing.study.results.publish.write_report", lambda *arguments: None)
    stored, before = tables(study), steps(study)
    assert cli("report", study)[0] == 0
    assert_same_tables(study, stored)

    status, _, errors = cli("run", f"{study}.yaml", "--out", study, "--jobs", "1")
    assert status == 0, errors
    after = steps(study)
    assert {key: after[key] for key in before} == before
    redone = redone_since_format_1(study) if number == 1 else set()
    if version("spacy") != "3.8.21":  # Another spaCy may tag otherwise, so it searches the text again.
        redone |= {"search", "edit", "verify", "tally", "exposure"}
        stored.pop("edits.csv", None)  # Edits that are made again have this release's notes.
    assert {key.partition("-")[0] for key in after.keys() - before.keys()} <= redone
    if (number, study) == (1, "grammar"):  # It took the pairs as independent, and now they go by template.
        assert set(tables(study)["accuracy.csv"]["clusters"]) == {3}
        by_cluster = ["cluster", "clusters", "low", "high", "se", "df", "p", "p_holm", "verdict"]
        for name in stored.keys() - {"perplexity_summary.csv", "perplexity_models.csv"}:
            stored[name] = stored[name].drop(columns=by_cluster, errors="ignore")
    assert_same_tables(study, stored)


@pytest.mark.parametrize("number", STUDIES)
def test_a_new_test_or_condition_leaves_the_stored_work_in_use(cli):
    before = steps("edits")
    more = ["tests.new={items: items.csv, metric: mean}", "conditions.new=[{remove: counted.yaml}]"]
    status, _, errors = cli(
        "run", "edits.yaml", "--out", "edits", "--jobs=1", *(f"--set={one}" for one in more)
    )
    assert status == 0, errors
    kinds = [key.partition("-")[0] for key in steps("edits").keys() - before.keys()]
    assert (kinds.count("train"), kinds.count("ngram")) == (1, 1)
    assert not tables("edits")["items.csv"].duplicated(["condition", "model", "test", "item"]).any()


@pytest.mark.parametrize("number", [1])
def test_text_that_format_1_stored_in_another_unicode_form_is_read_again():
    plan = make_plan(load_study("edits.yaml"))
    (stored,) = Path("edits").glob("steps/text-*/train.txt")
    stored.write_text("cafe\u0301\n", encoding="utf-8")
    keep_keys(plan, Path("edits"))
    assert plan.steps["read text"].former is None and plan.steps["tokenize text"].former


@pytest.mark.parametrize("number", [1])
def test_a_search_for_words_of_a_script_without_spaces_is_made_again():
    with Path("counted.yaml").open("a", encoding="utf-8") as file:
        file.write("\nfilter: word=two|word=eight|word=five|word=二\n")
    plan = make_plan(load_study("edits.yaml"))
    keep_keys(plan, Path("edits"))
    assert plan.steps["search for counted"].former is None and plan.steps["search for span"].former
