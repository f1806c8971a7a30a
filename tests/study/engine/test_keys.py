"""What enters a cache key, and what does not."""

import shutil

from pydantic import create_model

import rearing
from rearing.study.engine.keys import fingerprint
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan
from rearing.training.settings import Training

CODE = "from words import LOUD\n\ndef shout(text):\n    return text.replace(LOUD, LOUD.upper())\n"


def fingerprints(study, **overrides):
    return {name: step.fingerprint for name, step in make_plan(load_study(study, overrides)).steps.items()}


def changed(before, after):
    return {name.split()[0] for name in after if before.get(name) != after[name]}


def test_a_new_setting_changes_no_key_until_it_is_used():
    later = create_model("Later", __base__=Training, momentum=(float, 0.9))
    assert fingerprint(later(epochs=2)) == fingerprint(Training(epochs=2, warmup=0))
    assert fingerprint(later(epochs=2, momentum=0.5)) != fingerprint(Training(epochs=2))


def test_no_key_holds_a_path(study, edit, tmp_path):
    (study.parent / "mine.py").write_text("def shout(text):\n    return text.upper()\n")
    edit(study, "  original: []", "  original: [{rewrite: 'mine.py:shout'}]")
    before = fingerprints(study)
    moved = shutil.move(study.parent, tmp_path / "elsewhere") / "study.yaml"
    for old, new in {"text": "prose", "mine.py": "ours.py", "items.csv": "pairs.csv"}.items():
        (moved.parent / old).rename(moved.parent / new)
    edit(moved, "text: text", "text: prose")
    edit(moved, "mine.py", "ours.py")
    edit(moved, "items.csv", "pairs.csv")
    assert fingerprints(moved) == before


def test_what_the_studys_code_imports_or_reads_is_in_the_key(study, edit):
    (study.parent / "mine.py").write_text(CODE)
    (study.parent / "words.py").write_text("LOUD = 'cats'")
    (study.parent / "list.txt").write_text("cats")
    edit(study, "  original: []", "  original: [{rewrite: 'mine.py:shout'}]")
    edit(study, "seeds:", "code_reads: list.txt\nseeds:")
    before = fingerprints(study)
    (study.parent / "words.py").write_text("LOUD = 'dogs'")
    imported = fingerprints(study)
    (study.parent / "list.txt").write_text("dogs")
    assert changed(before, imported) == changed(imported, fingerprints(study)) == {"edit", "verify"}


def test_a_changed_test_scores_no_other_again_and_rows_follow_the_studys_order(study, done, no_page):
    other = {"items": "project/items.csv", "end": True}
    rearing.run(study, "out", overrides={"tests.other": other})
    done.clear()
    tables = rearing.run(study, "out", overrides={"tests.other": {**other, "metric": "mean"}})
    assert done and all("other" in name for name in done)
    assert list(tables["items"]["test"].unique()) == ["order", "other"]

    done.clear()
    both = {"other": other, "order": {"items": "project/items.csv", "metric": "slor", "search": "phrase"}}
    tables = rearing.run(study, "out", overrides={"tests": both})
    assert done == [] and list(tables["items"]["test"].unique()) == ["other", "order"]
