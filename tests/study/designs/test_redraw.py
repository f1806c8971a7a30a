"""`corpus.redraw`: each seed has corpora of its own, and all else is the same for every seed."""

from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from rearing.corpus.corpus import Corpus, edited_texts
from rearing.corpus.split import read_lines
from rearing.corpus.templates.sentences import could_make, make_sentences
from rearing.errors import InputError
from rearing.report.page import write_report
from rearing.study.engine.cluster.packing import pack
from rearing.study.engine.plan import Plan
from rearing.study.engine.runner import run_steps
from rearing.study.engine.store import Store
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan
from rearing.study.steps.slow_checks import check_study

SAMPLED = "text: books.txt, train_words: 2500, redraw: true"
NETWORK = {
    "models": "{rnn: {type: rnn, width: 8, layers: 1}}",
    "training": "{block_length: 16, batch_tokens: 512, max_updates: 2}",
}
SEEDS = (1, 2, 3)


class Stored:
    """What the last run left in its folder."""

    def __init__(self, out="out"):
        self.plan = Plan.load(Path(out))
        self.results = Store(Path(out)).results(self.plan)

    def path(self, need):
        return need and self.results[need[0]].folder / need[1]

    def lines(self, condition, seed, phase=-1):
        facts = self.plan.phases_of(condition, seed)[phase]
        if not facts.verify:
            return list(read_lines(self.path(facts.tokens).parent / "text" / "train.txt"))
        text = self.path(self.plan.steps[facts.verify].needs["text"])
        texts, order = edited_texts(text, self.path([facts.edit, "corpus"]))
        return list(texts.take(order))

    def corpus(self, condition, seed):
        facts = self.plan.phases_of(condition, seed)[-1]
        return Corpus(self.path(facts.tokens), held_out=self.path(facts.validation))

    def validation(self, condition):
        """Its lines, which must have the same tokens for every seed."""
        corpora = [self.corpus(condition, seed) for seed in SEEDS]
        assert (
            len({(one.tokenizer_file.read_bytes(), one.validation.stored.tobytes()) for one in corpora}) == 1
        )
        tokens = corpora[0].validation
        each = (
            tokens.stored[start : start + size - 1]
            for start, size in zip(tokens.starts, tokens.lengths, strict=True)
        )
        return {corpora[0].tokenizer.decode(ids.tolist()).strip() for ids in each}

    def differs_by_seed(self, condition, phase=-1):
        return len({frozenset(self.lines(condition, seed, phase)) for seed in SEEDS}) == len(SEEDS)

    def keys(self, ending):
        return {name: result.folder.name for name, result in self.results.items() if name.endswith(ending)}


def test_each_seed_has_its_own_sample_and_draws_and_conditions_are_paired(run, monkeypatch):
    monkeypatch.setattr("rearing.study.results.publish.write_report", write_report)
    conditions = {
        "original": "[]",
        "removed": "[{remove: 'mine.py:big'}]",
        "random-$draw": "[{remove_random: {as_much_as: removed, seed: $draw}}]",
    }
    tables = run(SAMPLED, conditions=conditions, sweep="{draw: [1, 2]}", contrasts="[[original, removed]]")
    stored = Stored()
    assert stored.differs_by_seed("original") and stored.validation("original") == stored.validation(
        "removed"
    )
    for seed in SEEDS:
        original = stored.lines("original", seed)
        assert 2500 <= sum(len(line.split()) for line in original) < 2512
        assert set(stored.lines("removed", seed)) == {line for line in original if "big" not in line}
        assert set(stored.lines("random-1", seed)) < set(original)

    removed = tables["changes"].query("action == 'removed' and condition != 'removed'")
    draws = removed.groupby(["condition", "seed"])["utterance"].agg(frozenset)
    assert len(draws) == 6 and all(len(a & b) < 0.6 * len(a) for a in draws for b in draws if a is not b)
    sizes = tables["accounting"].pivot(index="seed", columns="condition", values="tokens_final")
    assert list(sizes.index) == [1, 2, 3] and sizes.nunique(axis=1).eq(1).all()
    assert set(tables["edits"]["seed"]) == {1, 2, 3}
    in_corpus = tables["instances"].query("condition == 'original'").set_index("seed")["in_corpus"]
    assert list(in_corpus) == [
        sum("big" in line for line in stored.lines("original", seed)) for seed in SEEDS
    ]

    assert tables["contrasts"]["seeds"].eq(3).all()
    assert tables["contrasts"].query("measure != 'accuracy'")["p"].notna().all()
    assert stored.plan.design["redraw"] and not stored.plan.warnings
    methods = Path("out/methods.txt").read_text()
    assert "afresh for each seed" in methods and "on average over the seeds" in methods
    assert "The largest" not in methods and Path("out/runs/removed/tri/seed-3").is_dir()


def test_a_seed_depends_on_no_other_and_no_line_is_searched_twice(run, done):
    Path("numbered.txt").write_text(
        "".join(f"line {n} is {'big' if n % 7 else 'small'}\n" for n in range(900))
    )
    Path("log.py").write_text(
        "def small(text):\n    open('searched.log', 'a').write(text + '\\n')\n    return 'small' in text\n"
    )
    Path("more.txt").write_text("".join(f"line {n} is big\n" for n in range(0, 900, 2)))
    Path("items.csv").write_text(
        "item,good,bad\n" + "".join(f"{n},line {n} is,is {n} line\n" for n in range(40))
    )
    corpus = "text: numbered.txt, train_words: 800, redraw: true"
    keys = {
        "start_with": "[{inject: more.txt, count: 5}]",
        "conditions": {"a": "[]", "b": "[{remove: 'log.py:small'}]"},
    }
    pilot = run(corpus, seeds="[1, 2]", **keys)
    before = Stored().keys(("seed 1", "seed 2", "seed 1 on pairs"))
    done.clear()
    tables = run(corpus, seeds="[1, 2, 3]", **keys)
    stored = Stored()
    assert [name for name in done if "seed 3" not in name] == ["look for pairs in training"]
    assert stored.keys(("seed 1", "seed 2", "seed 1 on pairs")) == before

    run(corpus, out="alone", seeds="[3]", **keys)
    alone = Stored("alone").keys("seed 3")
    assert [name for name, key in stored.keys("seed 3").items() if alone[name] != key] == [
        "search for small / seed 3"
    ]

    injected = (
        tables["changes"].query("action == 'injected'").groupby(["seed", "condition"])["text"].agg(frozenset)
    )
    assert injected.nunique() == 3 and injected.groupby("seed").nunique().eq(1).all()
    assert not stored.validation("a") & set(read_lines(Path("more.txt")))
    trained = {line.split()[1] for seed in SEEDS for name in "ab" for line in stored.lines(name, seed)}
    assert set(tables["items"]["item"]) == set(map(str, range(40))) - trained < set(pilot["items"]["item"])
    assert tables["items"].groupby("item").size().eq(6).all()
    assert set(tables["set_aside"]["seed"]) == {1, 2, 3} and set(tables["set_aside"]["condition"]) == {
        "a",
        "b",
    }

    Path("searched.log").unlink()
    plan, store = stored.plan, Store(Path("again"))
    store.folder.mkdir()
    run_steps(plan.part(name for name in plan.steps if name.startswith("search")), store, 1)
    searched = Counter(read_lines(Path("searched.log")))
    drawn = [
        line for seed in SEEDS for line in read_lines(stored.path([f"draw text / seed {seed}", "train.txt"]))
    ]
    assert searched == Counter(set(drawn)) and len(searched) < min(len(drawn), 600)


def test_a_condition_that_draws_nothing_is_made_and_estimated_once(run, done):
    conditions = {"original": "[]", "removed": "[{remove: 'mine.py:big'}]"}
    tables = run("text: talk.txt, redraw: true", conditions=conditions)
    assert [name for name in done if name.startswith(("estimate", "search", "tokenize"))] == [
        "tokenize text",
        "search for big",
        "estimate original / tri",
        *(f"estimate removed / tri / seed {seed}" for seed in SEEDS),
    ]
    assert list(tables["runs"]["seed"]) == [1, 2, 3] * 2 and not Stored().plan.warnings
    assert tables["runs"].groupby("condition")["validation_loss"].nunique().to_dict() == {
        "original": 1,
        "removed": 3,
    }


def test_plan_says_when_nothing_is_drawn_and_refuses_a_tokenizer_for_each_condition(plan):
    conditions = {"original": "[]", "removed": "[{remove: 'mine.py:big'}]"}
    planned = plan("text: talk.txt, redraw: true, match: none", conditions=conditions, seeds="[4, 5, 6]")
    (warning,) = planned.warnings
    assert "nothing to draw in original, removed" in warning and len(planned.fits()) == 2
    with pytest.raises(InputError, match="Remove `redraw`, or `tokenizer.per_condition`"):
        plan("{text: talk.txt, redraw: true, tokenizer: {per_condition: true}}")


def test_seeds_that_are_copies_of_one_ngram_give_no_verdict(run):
    pairs = [
        f"{number},the big {word},big the {word}" for number, word in enumerate(["cat", "dog", "hen"] * 4)
    ]
    Path("pairs.csv").write_text(
        "\n".join(["item,good,bad", *(row + "s" * n for n, row in enumerate(pairs))])
    )
    keys = {
        "conditions": {"original": "[]", "removed": "[{remove: 'mine.py:big'}]"},
        "tests": "{pairs: {items: pairs.csv, search: none}}",
        "contrasts": "[[original, removed]]",
        "questions": "{q: {compare: [original, removed], outcome: score}}",
    }
    copied = run("text: talk.txt, redraw: true, match: none", **keys)
    for name in ("answers", "score_contrasts"):
        assert (
            copied[name]["verdict"].item() == "no verdict"
            and "nothing to draw" in copied[name]["note"].item()
        )
    assert any("'q' will get no verdict" in warning for warning in Stored().plan.warnings)
    refilled = run("text: talk.txt, redraw: true", "refilled", **keys)
    assert refilled["answers"]["p"].notna().all() and refilled["score_contrasts"]["p"].notna().all()


def test_a_sample_that_is_the_whole_text_is_not_taken_for_a_draw(run, plan):
    keys = {
        "conditions": {"talk": "{text: talk.txt}", "books": "{text: books.txt}"},
        "questions": "{q: {compare: [talk, books], outcome: score}}",
    }
    answers = run("train_words: 50000, redraw: true, match: none", **keys)["answers"]
    assert answers["verdict"].item() == "no verdict" and "nothing to draw" in answers["note"].item()
    assert sum("`train_words` is 50,000, but" in warning for warning in Stored().plan.warnings) == 2
    assert "random sample" not in Path("out/methods.txt").read_text(encoding="utf-8")

    words = len(Path("talk.txt").read_text().split())
    for more, available in (("", words - 300), (", validation: books.txt", words)):
        assert not plan(f"text: talk.txt, train_words: {available - 1}{more}").warnings
        (warning,) = plan(f"text: talk.txt, train_words: {available}{more}").warnings
        assert f"has only about {available:,} words" in warning


def test_cuts_mixtures_and_sizes_in_tokens_are_drawn_afresh(run):
    conditions = {
        "books": "{text: books.txt}",
        "few": "{text: books.txt, train_tokens: 2000, edits: [{rewrite: 'mine.py:backwards', reach: all}]}",
        "mixed": "{mix: [{text: books.txt, train_words: 3000}, {text: talk.txt}, "
        "{generator: 'mine.py:counting'}]}",
    }
    tables = run("redraw: true, match: downsample", conditions=conditions, constructions="mine.py:big")
    stored = Stored()
    assert tables["accounting"].groupby("seed")["tokens_final"].nunique().eq(1).all()
    assert tables["accounting"].query("condition == 'few'")["tokens_original"].eq(2000).all()
    counted = tables["instances"].set_index(["condition", "seed"])["in_corpus"]
    for name in conditions:
        assert stored.differs_by_seed(name) and stored.validation(name)
        for seed in SEEDS:
            assert counted[name, seed] == sum("big" in line for line in stored.lines(name, seed))
    assert {line.split()[0] for line in stored.lines("mixed", 2)} == {"the", "a", "you", "we", "up"}


def test_a_grammar_gives_each_seed_other_sentences_and_none_that_is_held_out(run):
    sizes = "train: 300, validation: 40, short: 40, medium: 0, embedded: 0, transitivity: 0, case: 10"
    tables = run(
        f"{{grammar: six-orders, languages: '000', redraw: true, sentences: {{{sizes}}}}}", tests="{}"
    )
    stored = Stored()
    assert stored.differs_by_seed("000") and len(stored.validation("000")) == 40
    assert [len(set(stored.lines("000", seed))) for seed in SEEDS] == [300] * 3
    assert tables["perplexity"]["floor"].nunique() == 1 and tables["perplexity"]["nats"].nunique() == 3
    assert tables["items"].groupby("item").size().eq(3).all()


TINY = """\
atoms: [S, NP]
classes:
  N: {category: NP, words: [a, b, c, d, e, f, g, h]}
  V: {category: (S\\NP)/NP, words: [sees, hears]}
sets:
  train: {sentences: 60, templates: [N V N]}
  validation: {sentences: 20, templates: [N V N]}
  test: {sentences: 20, templates: [N V N]}
pairs:
  order: {items: PAIRS, from: test, exchange: [N, V]}
"""


def test_a_small_language_keeps_its_sets_and_pairs_out_of_training_or_is_refused(run):
    Path("tiny.yaml").write_text(TINY.replace("PAIRS", "20"))
    run("{grammar: tiny.yaml, redraw: true}", tests="{}")
    stored = Stored()
    (condition,) = stored.plan.conditions
    made = stored.path([f"generate tiny {condition}", ""])
    held_out = stored.validation(condition) | set(read_lines(made / "text" / "test.txt"))
    held_out |= set(pd.read_csv(made / "text" / "order.csv")["good"])
    assert len(held_out) > 40 and stored.differs_by_seed(condition)
    assert not any(held_out & set(stored.lines(condition, seed)) for seed in SEEDS)

    Path("tiny.yaml").write_text(TINY.replace("PAIRS", "40"))
    study = load_study("study.yaml")
    with pytest.raises(
        InputError, match="With `redraw`, each seed's training text avoids every set and pair"
    ):
        check_study(study, make_plan(study), ())


def test_a_generator_avoids_its_own_validation_text_and_that_of_a_later_phase(run):
    Path("own.py").write_text(
        "def listed(rng, first):\n    return [f'number {first + n}' for n in rng.sample(range(300), 300)]\n"
    )
    source = "{generator: 'own.py:listed', sentences: 100, validation_sentences: 50, options: {first: %d}}"
    run("redraw: true", conditions={"both": f"{{phases: [{source % 0}, {source % 100}]}}"})
    stored = Stored()
    validation = stored.validation("both")
    assert 25 < len(validation) < 50
    for phase in (0, 1):
        assert stored.differs_by_seed("both", phase)
        for seed in SEEDS:
            lines = stored.lines("both", seed, phase)
            assert len(lines) == 100 and not validation & set(lines)


def test_templates_know_every_sentence_that_any_seed_could_make():
    Path("made.yaml").write_text(
        'templates: ["{Who} saw a {size} {noun}.", "It was {size}."]\n'
        'words: {who: [she, the boy], size: [old, big, ""], noun: [owl, dog]}\n'
    )
    made = make_sentences(Path("made.yaml"), 15, 0)
    others = ["She saw a big cat.", "It was", "It was old. It was old."]
    assert could_make(Path("made.yaml"), [*others, *made, "SHE saw  an owl."]) == [*made, "SHE saw  an owl."]


def test_networks_are_tuned_once_and_trained_phase_by_phase_on_their_seeds_corpora(run, plan):
    conditions = {"plain": "[]", "after": "{phases: [{text: talk.txt, train_words: 500, test: true}, {}]}"}
    keys = {
        "conditions": conditions,
        "tuning": "{learning_rate: [0.01, 0.02], trials: 2, condition: plain}",
        **NETWORK,
    }
    tables = run(SAMPLED, seeds="[2, 3]", **keys)
    planned = Stored().plan
    assert len(tables["trials"]) == 2 and tables["runs"]["status"].eq("done").all()
    assert set(tables["accounting"]["seed"]) == {2, 3}
    last = tables["phases"].query("phase == 2").set_index("seed")["corpus_tokens"]
    assert (
        last.to_dict()
        == tables["accounting"].query("condition == 'after'").set_index("seed")["tokens_final"].to_dict()
    )
    for step in planned.steps.values():
        if step.kind in ("train", "trial"):
            assert step.needs["tokens"][0].endswith(
                f"seed {step.settings['seed'] if step.kind == 'train' else 1}"
            )
    others = plan(SAMPLED, seeds="[3, 9]", **keys)
    assert all(others.steps[name] == planned.steps[name] for name in planned.fits() if "seed 2" not in name)
    arrays = pack(others, set(others.steps), 1, 1000)
    assert sorted(name for array in arrays for name in array.steps) == sorted(others.steps)


def test_a_treebank_is_stored_once_and_searched_in_each_sample(run):
    rows = "1\tdogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n2\t{0}\t{0}\t{1}\t{1}\t_\t0\troot\t_\t_\n\n"
    Path("trees.conllu").write_text(
        "".join(rows.format(f"w{n}", "ADJ" if n % 4 else "VERB") for n in range(400))
    )
    Path("verb.yaml").write_text("name: verb\npattern:\n  - verb: pos=VERB\n")
    tables = run(
        "text: trees.conllu, train_words: 200, redraw: true", conditions={"less": "[{remove: verb.yaml}]"}
    )
    removed = tables["changes"].query("action == 'removed'")
    assert removed["seed"].nunique() == 3 and all(int(text[6:]) % 4 == 0 for text in removed["text"])
    assert all(int(line[6:]) % 4 for seed in SEEDS for line in Stored().lines("less", seed))
    assert len(list(Path("out/steps").glob("*/treebank"))) == 1
