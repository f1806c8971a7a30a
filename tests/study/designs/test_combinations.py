"""Features that are each right alone, and could mislead together."""

from pathlib import Path

import pytest

from rearing.errors import InputError

NETWORK = {"models": "{rnn: {type: rnn, width: 8, layers: 1}}", "seeds": "[1]"}
NO_BIG = "edits: [{remove: 'mine.py:big'}]"


def phases(*each):
    return f"{{phases: [{', '.join(each)}]}}"


def toy(keys):
    sizes = "validation: 40, short: 40, medium: 0, embedded: 0, transitivity: 0, case: 10"
    return f"{{grammar: six-orders, languages: '000', sentences: {{train: 300, {sizes}}}, {keys}}}"


def methods(plan):
    return " ".join(plan.design["corpus_wording"])


def warnings(plan):
    return " ".join(plan.warnings)


def lines_of(file):
    return Path(file).read_text().splitlines()


# Held-out text


def test_a_shared_validation_file_loses_what_any_of_the_texts_has(run):
    Path("held.txt").write_text("\n".join([*lines_of("books.txt")[:20], "we see 98 hens", "we see 99 hens"]))
    conditions = {name: f"{{text: {name}.txt, validation: held.txt}}" for name in ("talk", "books")}
    tables = run("match: none", conditions=conditions)
    assert list(tables["perplexity"]["sentences"]) == [2, 2]


def test_a_line_that_is_injected_as_an_edit_words_it_leaves_the_validation_text(run):
    Path("held.txt").write_text("we see 98 hens\nwe see 99 hens\n")
    Path("new.txt").write_text("hens 99 see we\n")
    edits = "[{rewrite: 'mine.py:backwards', reach: all}, {inject: new.txt}]"
    tables = run("text: books.txt, validation: held.txt", conditions={"backwards": edits})
    assert tables["perplexity"]["sentences"].item() == 1


def test_an_item_within_an_injected_line_is_set_aside_however_an_edit_words_the_line(run):
    code = "\ndef count(text):\n    return f'{backwards(text)} {len(text)}'\n"
    Path("mine.py").write_text(Path("mine.py").read_text() + code)
    Path("new.txt").write_text("the lady saw 70 grey hens at dusk\n")
    edits = "[{inject: new.txt}, {rewrite: 'mine.py:count', reach: all}]"
    tables = run("text: talk.txt, match: none", conditions={"counted": edits})
    assert list(tables["set_aside"]["item"]) == ["0"]


def test_a_grammars_pairs_that_an_edit_drops_count_in_no_condition(run):
    code = "\ndef some(text):\n    return text if len(text) % 3 else None\n"
    Path("mine.py").write_text(Path("mine.py").read_text() + code)
    conditions = {"plain": "[]", "some": "[{rewrite: 'mine.py:some', reach: all}]"}
    tables = run("TOY", conditions=conditions, tests="{}")
    items = tables["items"].groupby("condition")["item"].agg(set)
    assert items["plain"] == items["some"] and 0 < len(items["plain"]) < 10
    assert len(tables["set_aside"]) == 10 - len(items["plain"])


def test_other_samples_of_a_grammar_are_other_texts(plan):
    conditions = {"one": toy("seed: 1"), "two": toy("seed: 2"), "fewer": toy("seed: 1, train_tokens: 500")}
    ids = {name: own[-1].sets_id for name, own in plan("", conditions=conditions).conditions.items()}
    assert ids["one"] == ids["fewer"] != ids["two"]


def test_a_first_phase_that_may_hold_a_grammars_test_sentences_is_pointed_out(plan):
    planned = plan("", conditions={"twice": phases(toy("seed: 1"), toy("seed: 2"))}, tests="{}", **NETWORK)
    assert "may have met some of them" in warnings(planned)


@pytest.mark.parametrize("name", ["short", "case"])
def test_a_perplexity_set_cannot_take_the_name_of_a_grammars_own_test(plan, name):
    with pytest.raises(InputError, match=f"'{name}'. Rename this test"):
        plan(toy("tokenizer: {}"), tests=f"{{{name}: {{perplexity: talk.txt}}}}")


def test_a_share_of_reordering_that_reaches_the_tests_is_pointed_out(plan):
    Path("phrase.yaml").write_text(
        "pattern: [{a: word=grey}, {b: word=hens}]\nexamples: {positive: [grey hens]}"
    )
    edits = "[{reorder: phrase.yaml, order: [b, a], share: 0.125, reach: all}]"
    planned = plan("text: books.txt, pipeline: 'blank:en'", conditions={"some": edits})
    assert "one variant of an item" in warnings(planned) and "12.5% of the instances" in methods(planned)


# Matching


def test_a_control_in_a_first_phase_loses_as_much_as_the_phase_that_removes(plan):
    random = "edits: [{remove_random: {as_much_as: no-big}}]"
    conditions = {
        "no-big": phases(f"{{text: talk.txt, {NO_BIG}}}", f"{{text: books.txt, {NO_BIG}}}"),
        "random": phases(f"{{text: talk.txt, {random}}}", f"{{text: books.txt, {random}}}"),
    }
    steps = plan("", conditions=conditions, **NETWORK).steps
    assert steps["edit random, phase 1"].needs["yardstick"][0] == "edit no-big, phase 1"
    assert steps["edit random"].needs["yardstick"][0] == "edit no-big"

    conditions["random"] = f"{{generator: 'mine.py:counting', {random}}}"
    with pytest.raises(InputError, match="several phases with edits.*`tokens`"):
        plan("", conditions=conditions, **NETWORK)


def test_a_match_that_undoes_the_sizes_that_were_asked_for_is_pointed_out(plan):
    conditions = {"small": "{train_tokens: 500}", "large": "{train_tokens: 2000}"}
    for match in ("", ", match: downsample", ", match: refill"):
        assert "`match: none`" in warnings(plan(f"text: books.txt{match}", conditions=conditions))
    assert not plan("text: books.txt, match: none", conditions=conditions).warnings


def test_first_phases_that_are_not_matched_are_pointed_out(plan):
    conditions = {
        "after-talk": phases("{text: talk.txt}", "{text: books.txt}"),
        "after-less": phases(f"{{text: talk.txt, {NO_BIG}}}", "{text: books.txt}"),
    }
    assert "only the corpora that conditions end on" not in warnings(plan("", conditions=conditions))
    planned = plan("match: downsample", conditions=conditions)
    assert "only the corpora that conditions end on" in warnings(planned)


def test_a_first_phase_that_is_matched_as_another_conditions_corpus_says_so(plan):
    conditions = {"talk": "{text: talk.txt}", "both": phases("{text: talk.txt}", "{text: books.txt}")}
    assert "which was the matched corpus of 'talk'" in methods(
        plan("match: downsample", conditions=conditions)
    )
    assert "matched" not in methods(plan("match: none", conditions=conditions))


def test_a_mixture_may_have_none_of_a_source(plan):
    mix = "{mix: [{text: talk.txt, share: $n}, {text: books.txt, share: 199}]}"
    planned = plan("match: none", sweep="{n: [0, 1]}", conditions={"talk-$n": mix})
    assert planned.conditions["talk-0"][0].source == "books.txt"
    assert "0.5% of its tokens from the text of talk.txt" in methods(planned)


# Training


@pytest.mark.parametrize(
    "keys",
    [
        {"models": "{rnn: {type: rnn, width: 8, layers: 1, training: {epochs: 3}}}"},
        {"conditions": {"original": phases("{training: {epochs: 3}}")}},
    ],
)
def test_epochs_take_the_place_of_a_budget_that_was_given_further_out(plan, keys):
    planned = plan("text: talk.txt", **{**NETWORK, "training": "{tokens: 500}", **keys})
    training = planned.steps["train original / rnn / seed 1"].settings["training"]
    assert (training["epochs"], training["tokens"]) == (3, None)


def test_a_phase_has_one_budget(plan):
    with pytest.raises(InputError, match="not both"):
        plan("text: talk.txt", conditions={"c": phases("{tokens: 9, training: {epochs: 3}}")}, **NETWORK)


def test_a_sample_of_a_language_is_trained_as_the_whole_is(plan):
    whole, sample = (plan(toy(keys), tests="{}", **NETWORK) for keys in ("", "train_tokens: 500"))
    assert sample.settings["models"] == whole.settings["models"]


def test_trials_freeze_what_the_run_will_or_say_that_they_do_not(plan):
    keys = {**NETWORK, "tuning": "{trials: 1, learning_rate: 0.1}"}
    planned = plan("text: talk.txt", conditions={"c": phases("{freeze: body}")}, **keys)
    assert planned.steps["tune c / rnn / trial 1"].settings["freeze"] == ["body"]
    assert "from scratch" not in warnings(planned)
    planned = plan("text: talk.txt", conditions={"c": phases("{}", "{freeze: body}")}, **keys)
    assert "from scratch" in warnings(planned)


def test_an_ngram_says_that_it_has_no_budget(plan):
    assert "An n-gram model has no" in warnings(
        plan("text: talk.txt", conditions={"c": phases("{tokens: 9}")})
    )


def test_a_text_with_its_own_vocabulary_is_counted_and_said_to_be_left_unedited(run):
    conditions = {"c": phases("{text: books.txt, vocabulary: own}", "{text: talk.txt, reset: embeddings}")}
    tables = run("", conditions=conditions, start_with="[{remove: 'mine.py:big'}]", **NETWORK)
    assert tables["instances"]["seen"].item() > 100
    assert "but for those with a vocabulary of their own" in Path("out/methods.txt").read_text()


def test_one_text_can_be_drawn_under_two_vocabularies(plan):
    conditions = {"c": phases("{vocabulary: own}", "{reset: embeddings}"), "books": "{text: books.txt}"}
    planned = plan("text: talk.txt, train_tokens: 900", conditions=conditions, **NETWORK)
    assert [step.kind for step in planned.steps.values()].count("tokenizer") == 2


# The methods text, and messages


def test_sources_that_differ_are_not_worded_alike(plan):
    for name in ("talk", "books"):
        Path(name).mkdir()
        Path(f"{name}.txt").rename(f"{name}/train.txt")
    conditions = {name: f"{{text: {name}/train.txt}}" for name in ("talk", "books")}
    for most in (3, 4):
        conditions[f"to-{most}"] = f"{{generator: 'mine.py:counting', options: {{most: {most}}}}}"
    conditions["toy"] = "TOY"
    text = methods(plan("", conditions=conditions))
    assert text.count("The corpus of") == 5 and "with most 4" in text and "language 000" in text


def test_a_reset_that_does_nothing_is_not_in_the_methods(plan):
    assert "reset" not in methods(plan("text: talk.txt", conditions={"c": phases("{reset: body}", "{}")}))


def test_a_misspelt_edit_is_told_from_a_source(plan):
    with pytest.raises(InputError, match="Did you mean 'remove'"):
        plan("text: talk.txt", conditions={"c": "{remov: 'mine.py:big'}"})


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("{mix: [{text: talk.txt, share: 0.3}, {text: books.txt}]}", "every part of the mixture a `share`"),
        ("{mix: [{text: talk.txt, share: 0}]}", "every `share` of this mixture is 0"),
        ("{train_words: 100}", "`train_words` belongs to a source"),
    ],
)
def test_a_source_that_is_half_given_is_refused(plan, condition, message):
    with pytest.raises(InputError, match=message):
        plan("text: talk.txt", conditions={"c": condition})


def test_a_perplexity_set_is_said_to_wait_for_the_last_phase(plan):
    keys = {"conditions": {"c": phases("{test: true}", "{}")}, "tests": "{news: {perplexity: books.txt}}"}
    assert "after the last phase alone" in warnings(plan("text: talk.txt", **keys, **NETWORK))
