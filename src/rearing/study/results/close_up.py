"""The tables that look inside a test: surprisal by region, and the items that moved most, word by word."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.items.by_region import SCORES_READ, region_surprisals
from rearing.analysis.questions.moved import Moved, moved_items
from rearing.analysis.tables import Tables, stack
from rearing.corpus.sets import OwnTests
from rearing.scoring.items.suite import read_suite, whole_texts
from rearing.scoring.measures.word_surprisals import read_words
from rearing.study.engine.plan import Plan
from rearing.study.results.spool import Spool

_WORD = ["item", "variant", "place", "word", "scored"]


def close_up_tables(
    plan: Plan, folders: dict[str, Path], tables: Tables, scores: Spool, design: Design
) -> dict[str, pd.DataFrame]:
    """`region_surprisals`, `moved_items` and `moved_words`, from the tables that the analysis reads."""
    found = {}
    with_regions = {name: facts["variants"] for name, facts in plan.tests.items() if facts.get("has_regions")}
    if with_regions and scores.rows:
        found["region_surprisals"] = region_surprisals(
            scores.compact(SCORES_READ, with_regions), tables["items"], with_regions
        )
    items: list[pd.DataFrame] = []
    words: list[pd.DataFrame] = []
    sentences: dict[str, pd.Series] = {}
    for moved in moved_items(tables, design):
        outcome = moved.rows["test"].iloc[0]
        test = plan.tests[outcome].get("of", outcome)
        if test not in sentences:
            sentences[test] = _first_sentences(plan, folders, test)
        items.append(moved.rows.assign(text=moved.rows["item"].map(sentences[test]).fillna("")))
        words += _words(plan, folders, test, moved)
    return {**found, "moved_items": stack(items), "moved_words": stack(words)}


def _first_sentences(plan: Plan, folders: dict[str, Path], test: str) -> pd.Series:
    """By item. A grammar's own pairs have no step of items, and are read from its source."""
    step = plan.test_steps.get(test, {}).get("items")
    if step is None:
        source = next(iter(plan.conditions.values()))[-1].templates
        assert source, "its items are paired only if every condition has that source"
        pairs = OwnTests(folders[source[0]] / "testing").pairs()[test].drop_duplicates("item")
        return pd.Series(whole_texts(pairs), list(pairs["item"]))
    suite = read_suite(folders[step] / "scored")
    rows = suite.items.drop_duplicates("item")
    return pd.Series(list(rows["sentence"]) if suite.has_regions else whole_texts(rows), list(rows["item"]))


def _words(plan: Plan, folders: dict[str, Path], test: str, moved: Moved) -> Iterator[pd.DataFrame]:
    """Each condition's rows of `moved_words`. A condition has none unless all its runs kept their words."""
    first = moved.rows.iloc[0]
    for condition in (first["a"], first["b"]):
        each = []
        for run in plan.runs:
            is_counted = run.number is None or run.number in (moved.seeds or ())
            if (run.condition, run.model) == (condition, first["model"]) and is_counted:
                step = run.steps.get(f"test:{test}", run.steps.get("score", ""))
                if step in folders:
                    words = read_words(folders[step], list(moved.rows["item"]))
                    each.append(words[words["test"].eq(first["test"])].reset_index(drop=True))
        # Runs that part a sentence into different words have no mean.
        if each and all(words[_WORD].equals(each[0][_WORD]) for words in each):
            bits = pd.concat([words["bits"] for words in each], axis=1).mean(axis=1)
            names = {"comparison": first["comparison"], "condition": condition}
            yield each[0].assign(bits=bits, **names)[[*names, *_WORD, "bits"]]
