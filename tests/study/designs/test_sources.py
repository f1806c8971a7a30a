"""A corpus for each condition: text, a grammar and a user's generator, alone or mixed."""

from pathlib import Path

import pytest

from rearing.errors import InputError

TWO = {"talk": "{text: talk.txt}", "books": "{text: books.txt}"}


def test_text_a_grammar_and_a_generator_stand_side_by_side(run, stored):
    conditions = {"talk": "[]", "toy": "TOY", "counting": "{generator: 'mine.py:counting', sentences: 400}"}
    tables = run("text: talk.txt, match: none", conditions=conditions, contrasts="[[talk, toy]]")
    assert list(tables["runs"]["status"]) == ["done"] * 3
    assert list(tables["accounting"]["source"]) == ["talk.txt", "six-orders 000", "counting"]
    assert len({stored(name)[1].tokenizer_file.read_bytes() for name in conditions}) == 1
    lines = stored("counting")[0]
    assert len(lines) == 400 and all(line.count("up") == line.count("down") > 0 for line in lines)
    # The grammar's own sets and pairs are scored for its condition alone, and have a floor.
    own = tables["perplexity"].query("set == 'short'")
    assert list(own["condition"]) == ["toy"] and (own["perplexity"] > own["floor"]).all()
    assert set(tables["items"].query("test == 'case'")["condition"]) == {"toy"}


def test_perplexities_on_different_texts_get_no_p_but_those_on_one_set_do(run):
    Path("news.txt").write_text("a tall man had fed 99 dogs\nwe want 98 red cups\n")
    network = "{rnn: {type: rnn, width: 4, layers: 1}}"
    tests = "{news: {perplexity: news.txt}}"
    tables = run(
        "match: downsample", conditions=TWO, models=network, tests=tests, contrasts="[[talk, books]]"
    )
    contrasts = tables["contrasts"].set_index("test")
    assert contrasts["p"].isna().to_dict() == {"validation": True, "news": False}
    assert len(tables["perplexity"].query("set == 'validation'")) == 6
    news = tables["perplexity"].query("set == 'news'")
    assert list(news["nats"]) == pytest.approx(
        tables["losses"].groupby(["condition", "seed"], sort=False)["nats"].sum()
    )


def test_a_line_of_a_perplexity_set_that_any_condition_trains_on_leaves_it_for_all(run, stored):
    Path("news.txt").write_text("nobody read this\n" + Path("talk.txt").read_text())
    tables = run("match: none", conditions=TWO, tests="{news: {perplexity: news.txt}}")
    trained_on = set(stored("talk")[0])
    left = [line for line in Path("news.txt").read_text().splitlines() if line not in trained_on]
    assert list(tables["perplexity"].query("set == 'news'")["sentences"]) == [len(left)] * 2


def test_the_shared_tokenizer_counts_a_small_source_as_much_as_a_large_one(run, stored):
    Path("few.txt").write_text("".join(f"zyxwv {number}\n" for number in range(12)))
    conditions = {"few": "{text: few.txt}", "books": "{text: books.txt}"}
    run("{match: none, tokenizer: {vocabulary: 275}}", conditions=conditions)
    assert len(stored("books")[1].tokenizer.encode("zyxwv").ids) == 1


@pytest.mark.parametrize("budget", ["", ", train_tokens: 2000"])
def test_a_mixture_has_its_shares_of_tokens(run, stored, budget):
    run(f"mix: [{{text: talk.txt, share: 1}}, {{text: books.txt, share: 3}}]{budget}")
    lines, corpus = stored("original")
    talk = sum(len(corpus.tokenizer.encode(line)) + 1 for line in lines if line.startswith(("you", "we")))
    assert talk / corpus.training.size == pytest.approx(0.25, abs=0.002)
    assert corpus.training.size == 2000 or not budget


def test_a_source_takes_from_the_corpus_only_what_it_leaves_out(run, stored):
    conditions = {"talk": "{text: talk.txt}", "books": "{text: books.txt, train_words: 900}"}
    run("train_words: 300, match: none", conditions=conditions)
    words = [sum(len(line.split()) for line in stored(name)[0]) for name in conditions]
    assert words == pytest.approx([300, 900], abs=10)


def test_one_more_condition_of_a_known_source_trains_only_that(run, done):
    run("match: none", conditions=TWO)
    done.clear()
    run(
        "match: none", conditions={"fewer": "{text: books.txt, edits: [{rewrite: 'mine.py:no_owls'}]}", **TWO}
    )
    assert [name for name in done if name.startswith("estimate")] == ["estimate fewer / tri"]


def test_a_word_tokenizer_keeps_new_words_and_counts_unknown_ones(run, stored):
    Path("new.txt").write_text("we see a wug\nwe see a dax\n")
    corpus = "{text: talk.txt, validation_words: 300, tokenizer: {type: words, vocabulary: 40, tokens: wug}}"
    conditions = {"taught": "[{inject: new.txt, times: 5}]"}
    tables = run(corpus, conditions=conditions, constructions="['mine.py:big']")
    assert stored("taught")[1].tokenizer.encode("we see wug dax.").tokens == [
        "we",
        "see",
        "wug",
        "<unk>",
        "<unk>",
    ]
    assert 0 < tables["accounting"]["unknown_share"].item() < 0.2
    assert "words that the tokenizer lacks" in " ".join(tables["edits"]["note"])
    assert tables["instances"]["in_corpus"].item() == sum("big" in line for line in stored("taught")[0])


def test_a_grammars_language_can_be_edited(run, stored):
    conditions = {"plain": "[]", "backwards": "[{rewrite: 'mine.py:backwards', reach: all}]"}
    tables = run("TOY", conditions=conditions, tests="{}")
    assert [line.split()[::-1] for line in stored("backwards")[0]] == [
        line.split() for line in stored("plain")[0]
    ]
    short = tables["perplexity"].set_index("condition")
    assert short["floor"].notna().to_dict() == {"plain": True, "backwards": False}
    assert short["perplexity"]["backwards"] == pytest.approx(short["perplexity"]["plain"], rel=0.3)


def test_a_language_that_is_cut_to_a_number_of_tokens_keeps_its_pairs_in_templates(run):
    tables = run("{train_tokens: 900}", conditions={"toy": "TOY"}, tests="{}")
    assert list(tables["accuracy"]["items"]) == [10] and tables["accuracy"]["clusters"].lt(10).all()


BAD_GENERATORS = {
    "def f(rng):\n    return 'one'": "Make it `yield` each sentence",
    "def f():\n    yield 'a'": "must take a random generator",
    "def f(rng):\n    yield 'a'\n    yield ['b']": r"gave \['b'\]",
    "import os\ndef f(rng):\n    while True: yield os.urandom(4).hex()": "Nobody could repeat",
    "def f(rng):\n    yield 1 / 0": "line 2: ZeroDivisionError",
}


@pytest.mark.parametrize(("code", "message"), BAD_GENERATORS.items(), ids=range(len(BAD_GENERATORS)))
def test_a_bad_generator_is_refused_by_plan(plan, code, message):
    Path("bad.py").write_text(code)
    with pytest.raises(InputError, match=message):
        plan("{generator: 'bad.py:f'}")


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("{text: talk.txt, grammar: six-orders}", "line 5: conditions.bad: .*not text and grammar. Keep one"),
        ("{grammar: six-orders}", "line 5: .*stands for 6 languages.*`languages: 000`"),
        ("{grammar: six-orders, speakers: MOT}", "`speakers` goes with `text`, not with `grammar`"),
        ("{text: talk.txt, remove: very.yaml}", "edits are listed under `edits`"),
        ("{txet: talk.txt}", "Did you mean 'text'"),
        ("{text: talk.txt, mix: [{text: books.txt}]}", "give `mix` or `text`, not both"),
        ("{mix: [{text: talk.txt}, {text: talk.txt}]}", "in the mixture twice"),
        ("{text: talk.txt, train_tokens: 0}", "line 5: .*a budget of 0 tokens"),
        ("[]", "line 5: .*there is no text to learn from"),
    ],
)
def test_a_bad_source_is_refused_by_plan(plan, condition, message):
    with pytest.raises(InputError, match=message):
        plan("", conditions={"bad": condition})


def test_what_the_corpus_gives_in_vain_is_named(plan):
    warnings = " ".join(plan("text: talk.txt, column: gloss", conditions={"toy": "TOY"}).warnings)
    assert "The source under `corpus` is not used" in warnings and "`corpus.column` is not used" in warnings


def test_a_part_of_a_mixture_uses_the_corpus(plan):
    warnings = plan("text: talk.txt", conditions={"both": "{mix: [TOY, {}]}"}).warnings
    assert "is not used" not in " ".join(warnings)
