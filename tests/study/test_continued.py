import shutil

import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoModelForCausalLM, GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

import rearing
from rearing.corpus.tokenizer import train_bpe, train_words
from rearing.errors import InputError
from rearing.scoring.export.run import export_run
from rearing.scoring.measures import sentence_nats
from rearing.scoring.measures.decoding import text_after
from rearing.scoring.scorers.load import load_model
from rearing.study.file.load import load_study
from rearing.study.file.new_words import token_of, with_new_words
from rearing.study.steps.plan import make_plan

pytestmark = pytest.mark.usefixtures("no_page")

TAUGHT = """\
corpus: {examples: [we saw a very big dax, I like a dax. again]}
models:
  taught: {type: continued, from: ../first/runs/original/gpt, new_words: [dax], learns: new_words}
training: {epochs: 7}
seeds: [1, 2]
tests:
  plain: {items: items.csv}
  new: {items: new.csv}
questions:
  learned: {test: new, outcome: score, against: untrained}
  forgot: {test: plain, outcome: margin, against: untrained}
"""
TEXTS = ["we saw cats, dogs.", "They fed (a horse) again", "daxes and undax"]


@pytest.fixture
def taught(study):
    (study.parent / "new.csv").write_text("item,prefix,good,bad\n1,they saw a,dax,cats\n2,I fed a,dax,dogs\n")
    (study.parent / "taught.yaml").write_text(TAUGHT)
    return study.parent / "taught.yaml"


def gpt2_like():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(min_frequency=3, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
    tokenizer.train_from_iterator(TEXTS[:2] * 3, trainer)
    tokenizer.add_special_tokens(["<s>", "</s>"])
    return tokenizer


@pytest.fixture
def pretrained(tmp_path):
    """Its start token is not its end token, and it has rows to spare."""
    tokenizer, folder = gpt2_like(), tmp_path / "pretrained"
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>", eos_token="</s>").save_pretrained(
        folder
    )
    torch.manual_seed(0)
    sizes = {"n_embd": 8, "n_head": 1, "n_layer": 1, "n_positions": 40, "initializer_range": 0.5}
    GPT2LMHeadModel(GPT2Config(vocab_size=tokenizer.get_vocab_size() + 1, **sizes)).save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    "make",
    [
        gpt2_like,
        lambda: train_bpe(TEXTS[:2] * 3, 300, True),
        lambda: train_bpe(TEXTS[:2] * 3, 300, False, ["<m>"]),
        lambda: train_words([TEXTS[:2]], 50, False),
    ],
)
def test_a_new_word_is_one_new_token_and_changes_no_other(make):
    old = make()
    new = with_new_words(old, ["dax", "wug"])
    assert [token_of(new, word) for word in ("dax", "wug")] == [
        old.get_vocab_size(),
        old.get_vocab_size() + 1,
    ]
    assert [new.encode(text).ids for text in TEXTS] == [old.encode(text).ids for text in TEXTS]
    with_cats = old.encode(TEXTS[0]).ids
    with_cats[with_cats.index(token_of(old, "cats"))] = token_of(new, "dax")
    assert new.encode(TEXTS[0].replace("cats", "dax")).ids == with_cats
    prompt, whole = (tuple(new.encode(text).ids) for text in ("we saw", "we saw dax cats wug"))
    assert text_after(new, prompt, whole) == " dax cats wug"
    with pytest.raises(InputError, match="already has a token for 'cats'"):
        with_new_words(old, ["cats"])


def test_runs_of_another_study_are_taught_a_word(study, taught, done, tmp_path):
    one = {"conditions": {"original": []}, "contrasts": None, "training": {"epochs": 3}, "seeds": [1, 2]}
    one |= {"models": {"gpt": {"type": "gpt", "layers": 1, "width": 8}}, "tests.order.metric": "logprob"}
    rearing.run(study, tmp_path / "first", overrides=one)
    counted = {"constructions": ["project/very.yaml"], "corpus.pipeline": "blank:en"}
    tables = rearing.run(taught, tmp_path / "out", overrides=counted)
    assert tables["exposures"][["word", "in_corpus", "seen"]].to_numpy().tolist() == [["dax", 2, 14]] * 2
    assert tables["instances"][["in_corpus", "seen"]].to_numpy().tolist() == [[1, 7]] * 2
    answers = tables["answers"].set_index("question")["estimate"]
    assert answers["learned"] > 0 and abs(answers["forgot"]) < answers["learned"] / 10
    methods = (tmp_path / "out/methods.txt").read_text()
    assert "continued from the run of the same seed in ../first/runs/original/gpt" in methods
    assert "trained further" in methods and "new words 14 times" in methods and "scratch" not in methods
    for seed in (1, 2):
        before = load_file(tmp_path / f"first/runs/original/gpt/seed-{seed}/model.safetensors")
        after = load_file(tmp_path / f"out/runs/original/taught/seed-{seed}/model.safetensors")
        assert all(torch.equal(after[name][: len(old)], old) for name, old in before.items())
    assert load_model(tmp_path / "out/runs/original/taught/seed-1").max_length == 64

    def key(origin):
        plan = make_plan(load_study(taught, {"models.taught.from": origin}))
        return plan.steps["train original / taught / seed 1"].fingerprint

    shutil.copytree(tmp_path / "first/runs/original/gpt", tmp_path / "moved")
    assert key("moved") == key("first/runs/original/gpt") == key("moved/seed-1") != key("moved/seed-2")
    for overrides, message in (
        ({"models.taught.new_words": ["dax", "cats"]}, "already has a token for 'cats'"),
        ({"models.taught.new_words": ["dax-2"]}, "cannot take 'dax-2' as one token"),
        ({"models.taught.new_words": None}, "there are none. List `new_words`"),
        ({"models.taught.from": "first"}, "is no finished run"),
        ({"seeds": [1, 2, 3]}, "there is no run .* for the seed 3"),
    ):
        with pytest.raises(InputError, match=message):
            make_plan(load_study(taught, overrides))


def test_a_hugging_face_model_is_continued_scored_and_exported(taught, pretrained, done, tmp_path):
    """Its first token, and all weights but the new row, must be those of the model that it came from."""
    both = {"models.taught.from": pretrained, "models.before": {"type": "pretrained", "name": pretrained}}
    both |= {"seeds": [1], "questions": None, "models.taught.new_words": ["dax", "wug"]}
    tables = rearing.run(taught, tmp_path / "out", overrides=both)
    assert tables["exposures"]["seen"].tolist() == [14, 0]
    run = tmp_path / "out/runs/original/taught/seed-1"
    assert (
        "continued from the pretrained model pretrained (revision"
        in (tmp_path / "out/methods.txt").read_text()
    )

    export_run(run, tmp_path / "exported")
    old, new = (
        AutoModelForCausalLM.from_pretrained(folder) for folder in (pretrained, tmp_path / "exported")
    )
    known = gpt2_like().get_vocab_size()
    assert new.config.vocab_size == known + 2
    assert all(
        torch.equal(new.state_dict()[name][:known], one[:known]) for name, one in old.state_dict().items()
    )
    ours, theirs = load_model(run), load_model(tmp_path / "exported")
    text = tuple(ours.tokenizer.encode("we saw a dax").ids)
    assert theirs.start == load_model(pretrained).start and ours.unigram is None
    assert ours.logprobs([ours.start + text])[0] == pytest.approx(
        theirs.logprobs([theirs.start + text])[0], abs=1e-5
    )


def teaching(**keys):
    phase = {"examples": ["we saw a dax"], "new_words": ["dax"], "learns": "new_words", **keys}
    return {"conditions": {"taught": {"phases": [{"epochs": 1}, phase]}}, "contrasts": None}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (teaching(new_words=["dax", "horse"]), "'horse' is no new word"),
        (teaching(examples=["we saw a Dax"]), "the text has none, such as 'dax'"),
        (teaching(new_words=[]), "there are none. List `new_words`"),
        (teaching(freeze=["body"]), "Remove `freeze` and `reset`"),
        (teaching(new_words=["dax", "Dax"]), "listed twice"),
        (teaching(examples="we saw a dax"), "put them in a list"),
        (teaching(held_out=1), "Give a `count` too"),
        ({**teaching(), "conditions.taught.phases.0.new_words": ["wug"]}, "every word is new to it"),
    ],
)
def test_a_fault_in_teaching_is_reported_before_any_training(study, done, tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        rearing.run(study, tmp_path / "out", overrides=overrides)
    assert not any(name.startswith("train taught") for name in done)


def test_a_continued_model_is_tuned_and_takes_phases_and_a_grammars_own_sets(pretrained, done, tmp_path):
    (tmp_path / "toy.yaml").write_text(
        "rules: [\"S -> 'we' V N\", \"V -> 'saw' | 'fed'\", \"N -> 'cats' | 'dogs' | 'hens'\"]\n"
        "sets: {train: {sentences: 30}, validation: {sentences: 5}, test: {sentences: 5}}\n"
    )
    (tmp_path / "study.yaml").write_text(
        """\
conditions:
  both: {phases: [{examples: [we saw a dax], new_words: [dax], learns: new_words}, {grammar: toy.yaml}]}
models:
  on: {type: continued, from: pretrained, training: {epochs: 2}, tuning: {learning_rate: [0.01], trials: 1}}
seeds: [1]
"""
    )
    tables = rearing.run(tmp_path / "study.yaml", tmp_path / "out")
    assert list(tables["runs"]["status"]) == ["done"] and list(tables["exposures"]["seen"]) == [2]
    model = load_model(tmp_path / "out/runs/both/on/seed-1")
    (lines,) = (tmp_path / "out/steps").glob("language-*/text/test.txt")
    expected = sentence_nats(model, lines.read_text().splitlines()).sum()
    row = tables["perplexity"].set_index("set").loc["test"]
    assert (row["tokens"], row["nats"]) == pytest.approx((expected["tokens"], expected["nats"]))


def test_each_seed_draws_its_own_examples_and_none_that_is_held_out(done, tmp_path):
    (tmp_path / "study.yaml").write_text(
        "corpus: {examples: new-verb-transitive, count: 300, held_out: 300, redraw: true}\n"
        "models: {ngram: {type: ngram, order: 2}}\nseeds: [1, 2]\n"
    )
    tables = rearing.run(tmp_path / "study.yaml", tmp_path / "out")
    assert list(tables["perplexity"]["sentences"]) == [300, 300]
    drawn = []
    for folder in (tmp_path / "out/steps").glob("regenerate-*"):
        trained, held_out = (
            set((folder / name).read_text().splitlines()) for name in ("train.txt", "validation.txt")
        )
        assert len(trained) == 300 and not trained & held_out
        drawn.append(trained)
    assert len(drawn) == 2 and drawn[0] != drawn[1]


def test_with_nothing_held_out_each_seed_is_validated_on_its_own_examples_and_keeps_all(done, tmp_path):
    (tmp_path / "some.txt").write_text("\n".join(f"we saw {number} cats" for number in range(12)))
    (tmp_path / "study.yaml").write_text(
        """\
corpus: {redraw: true}
conditions:
  twice: {phases: [{examples: some.txt, count: 6}, {examples: some.txt, count: 6, seed: 1}]}
models: {ngram: {type: ngram, order: 2}}
seeds: [1, 2]
"""
    )
    rearing.run(tmp_path / "study.yaml", tmp_path / "out")
    drawn = list((tmp_path / "out/steps").glob("regenerate-*"))
    assert len(drawn) == 4
    for folder in drawn:
        lines = (folder / "train.txt").read_text().splitlines()
        assert len(lines) == 6 and (folder / "validation.txt").read_text().splitlines() == lines


def test_the_methods_tell_the_teaching_of_words_from_the_training_before_it(study, done, tmp_path):
    one = {"seeds": [1], "training": {}, "models": {"gpt": {"type": "gpt", "layers": 1, "width": 8}}}
    overrides = teaching(epochs=3, training={"learning_rate": 0.3}) | one
    first, _ = rearing.run(study, tmp_path / "out", overrides=overrides)["phases"]["updates"]
    methods = (tmp_path / "out/methods.txt").read_text()
    before, after = methods.split("Where only new words learned")
    assert f"for {first} updates on blocks of 64" in before and "towards 0.01 " in before
    assert "AdamW for 3 updates on whole sentences" in after and "rate of 0.3, falling linearly." in after


def test_a_form_of_a_new_word_that_does_not_get_its_token_is_warned_of(study, taught, pretrained):
    def warnings(file, overrides):
        return [one for one in make_plan(load_study(file, overrides)).warnings if "new word's token" in one]

    (study.parent / "items.csv").write_text("item,prefix,good,bad\n1,Dax saw,cats,cat\n2,a dax saw,daxes,I\n")
    phase = teaching(examples=["we saw a dax", 'we saw a "dax"'])
    in_examples, in_test = warnings(study, phase)
    assert """examples have '"dax"'""" in in_examples and "The test 'order' has 'Dax'" in in_test
    assert warnings(study, phase | {"corpus.tokenizer.lowercase": True}) == [in_examples]
    assert warnings(study, phase | {"corpus.tokenizer": {"type": "words"}}) == [in_test]
    (in_test,) = warnings(taught, {"models.taught.from": pretrained})
    assert "The test 'plain' has 'Dax'" in in_test


def test_a_continued_network_starts_an_item_as_it_last_learned_to(study, taught, done, tmp_path):
    """After blocks an LSTM reads a boundary first, and after whole sentences it must not."""
    one = {"conditions": {"original": []}, "contrasts": None, "seeds": [1]}
    one["models"] = {"gpt": {"type": "lstm", "layers": 1, "width": 8}}
    rearing.run(study, tmp_path / "first", overrides=one)
    further = {"seeds": [1], "questions": None, "training.sequences": "sentences"}
    further["models.taught.learns"] = "all"
    for learns, start in (("all", (0,)), ("new_words", (0, 0))):
        phases = {"conditions": {"original": {"phases": [{"learns": learns}]}}}
        rearing.run(taught, tmp_path / learns, overrides=further | phases)
        assert load_model(tmp_path / learns / "runs/original/taught/seed-1").start == start
        methods = (tmp_path / learns / "methods.txt").read_text()
        assert ("trained further" in methods) != ("Where only new words learned" in methods)
