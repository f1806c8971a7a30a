"""The table `unseen`: the words of a test that a condition's training text never has."""

from pathlib import Path

from rearing.corpus.word_counts import WordCutter

ITEMS = """\
item,prefix,good,bad
1,the lady saw,"grey, grey owls.",owls grey
2,The lady saw,big wugs,wugs big
3,the lady fed,big hens,big balls
4,the lady fed,wugs at dusk,dusk at wugs
5,a tall man fed,hens,hens hens
"""


def rows(tables):
    return {row.condition: (row.affected, row.words, row.examples) for row in tables["unseen"].itertuples()}


def test_each_condition_is_judged_by_its_edited_text_over_all_phases_in_its_own_wording(run, done):
    Path("items.csv").write_text(ITEMS)
    Path("new.txt").write_text("The wugs and the balls!\n")
    Path("shout.py").write_text("def shout(text):\n    return text.upper()\n")
    conditions = {
        "original": "[]",
        "no-owls": "[{rewrite: 'mine.py:no_owls'}]",
        "taught": "[{inject: new.txt}]",
        "shouted": "[{rewrite: 'shout.py:shout', reach: all}]",
        "after": "{phases: [{text: talk.txt}, {}]}",
    }
    tests = "{pairs: {items: items.csv, search: none}, loss: {perplexity: loss.txt}}"
    Path("loss.txt").write_text("zebras\n")
    tables = run("text: books.txt, match: none", conditions=conditions, tests=tests)
    assert rows(tables) == {
        "original": (3, 3, "wugs The balls"),
        "no-owls": (4, 4, "wugs owls The balls"),
        "shouted": (3, 2, "WUGS BALLS"),
        "after": (2, 2, "wugs The"),
    }
    assert list(tables["unseen"]) == ["condition", "test", "items", "affected", "words", "examples"]
    assert set(tables["unseen"]["test"]) == {"pairs"} and set(tables["unseen"]["items"]) == {5}
    assert sum(name.startswith("list the words") for name in done) == 2

    lowered = "{text: books.txt, validation_words: 300, tokenizer: {vocabulary: 400, lowercase: true}}"
    assert rows(run(lowered)) == {"original": (3, 2, "wugs balls")}


def test_under_redraw_each_seed_has_its_row_and_a_grammars_pairs_count(run):
    sizes = "train: 20, validation: 5, short: 5, medium: 0, embedded: 0, transitivity: 0, case: 10"
    tables = run(
        f"{{grammar: six-orders, languages: '000', redraw: true, sentences: {{{sizes}}}}}", tests="{}"
    )
    assert set(tables["unseen"]["test"]) == {"case", "short"}
    unseen = tables["unseen"].query("test == 'case'")
    assert (
        list(unseen["seed"]) == [1, 2, 3] and set(unseen["test"]) == {"case"} and set(unseen["items"]) == {10}
    )
    (pairs,) = Path("out/steps").glob("language-*/text/case.csv")
    words = {word for line in pairs.read_text().splitlines()[1:] for word in line.split(",")[1].split()}
    trained = [
        set(path.read_text().split()) for path in Path("out/steps").glob("regenerate-*/text/train.txt")
    ]
    assert sorted(unseen["words"]) == sorted(len(words - own) for own in trained)


def test_words_are_cut_as_a_tokenizer_of_words_cuts_them():
    assert WordCutter().words('"Don\'t," said the well-fed élève.') == [
        "Don't",
        "said",
        "the",
        "well-fed",
        "élève",
    ]
    assert WordCutter().count(["猫が好き。OK猫", "น้ำ"]) == {
        "猫": 2,
        "が": 1,
        "好": 1,
        "き": 1,
        "OK": 1,
        "น้": 1,
        "ำ": 1,
    }
    assert WordCutter(at_spaces=True).words("( <PL> )") == ["(", "<PL>", ")"]
