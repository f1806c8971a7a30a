"""Training in phases."""

from pathlib import Path

import pytest
from safetensors.numpy import load_file

from rearing.errors import InputError, Interrupted
from rearing.files import read_json
from rearing.study.engine.plan import Plan
from rearing.study.engine.worker import Job
from rearing.training.run import Run

NETWORK = {
    "models": "{rnn: {type: rnn, width: 8, layers: 1}}",
    "training": "{block_length: 16, batch_tokens: 256, learning_rate: 0.02}",
    "seeds": "[1]",
}


def phases(*each):
    return f"{{phases: [{', '.join(each)}]}}"


def weights(step, out="out"):
    folder = read_json(Path(out, "manifest.json"))["steps"][f"train {step} / rnn / seed 1"]
    return load_file(Path(out, "steps", folder, "model.safetensors"))


def test_a_shared_first_phase_is_trained_once_for_each_seed(run, plan, done):
    conditions = {
        "then-books": phases("{text: talk.txt, test: true}", "{text: books.txt}"),
        "then-anew": phases("{text: talk.txt}", "{text: books.txt, reset: [optimizer]}"),
        "talk": "{text: talk.txt}",
        "books": "{text: books.txt}",
    }
    keys = {**NETWORK, "seeds": "[1, 2]", "conditions": conditions, "contrasts": "[[then-books, books]]"}
    assert len(plan("match: none", **keys).fits()) == 8
    tables = run("match: none", constructions="['mine.py:big']", **keys)
    assert len([name for name in done if name.startswith("train ") and "/" in name]) == 8

    runs = tables["runs"].query("seed == 1").set_index("condition")
    assert (
        runs["tokens_trained"]["then-books"]
        == runs["tokens_trained"]["talk"] + runs["tokens_trained"]["books"]
    )
    assert runs["validation_loss"]["then-books"] != runs["validation_loss"]["then-anew"]
    curve = tables["curves"].query("condition == 'then-books' and seed == 1")
    assert (
        curve["tokens"].is_monotonic_increasing
        and curve["tokens"].iloc[-1] == runs["tokens_trained"]["then-books"]
    )
    assert list(tables["phases"].query("condition == 'then-books' and seed == 1")["source"]) == [
        "talk.txt",
        "books.txt",
    ]
    assert set(tables["phase_items"]["condition"]) == {"then-books"}
    assert list(tables["phase_items"]["margin"]) == list(
        tables["items"].query("condition == 'talk'")["margin"]
    )
    seen = tables["instances"].query("seed == 1").set_index("condition")["in_corpus"]
    assert seen["then-books"] == seen["talk"] + seen["books"]
    assert set(tables["tokens_saved"]["condition"]) == {"then-books"}


def test_a_grammar_first_has_its_own_words_and_one_body(run):
    conditions = {
        "after-toy": phases("TOY", "{text: books.txt, reset: embeddings, freeze: body, tokens: 3000}")
    }
    tables = run(
        "", conditions=conditions, **{**NETWORK, "models": "{rnn: {type: rnn, parameters: 4000, layers: 1}}"}
    )
    before, after = weights("after-toy, phase 1"), weights("after-toy")
    changed = [name for name in after if before[name].shape != after[name].shape]
    assert len(changed) == 1 and all(
        (before[name] == after[name]).all() for name in after if name not in changed
    )
    assert 3000 <= tables["phases"]["tokens_trained"].iloc[-1] < 3000 + 256
    assert "a vocabulary of its own" in Path("out/methods.txt").read_text()


@pytest.mark.parametrize("where", ["within the first", "between", "within the second"])
def test_a_kill_within_or_between_phases_loses_nothing(run, monkeypatch, where):
    keys = {**NETWORK, "conditions": {"both": phases("{text: talk.txt}", "{text: books.txt}")}}
    first, second = run("", out="whole", **keys)["phases"]["updates"]
    stop_at = {"within the first": 3, "between": first, "within the second": first + 5}[where]
    updates, real = [], Run.update
    monkeypatch.setattr(Run, "update", lambda *arguments: updates.append(1) or real(*arguments))

    def should_stop(job):
        return len(updates) >= stop_at and not (where == "between" and "phase 1" in job.step.name)

    with monkeypatch.context() as patch:
        patch.setattr(Job, "should_stop", should_stop)
        with pytest.raises(Interrupted):
            run("", **keys)
    assert len(updates) == stop_at
    run("", **keys)
    assert len(updates) == first + second
    whole, resumed = weights("both", "whole"), weights("both")
    assert all((whole[name] == resumed[name]).all() for name in whole)


def test_an_earlier_phases_text_leaves_a_later_ones_validation_text(run):
    Path("copy.txt").write_text("".join(Path("books.txt").read_text().splitlines(True)[:700]))
    conditions = {"after": phases("{text: copy.txt}", "{text: books.txt}"), "books": "{text: books.txt}"}
    left_out = run("match: none", conditions=conditions)["accounting"]["validation_left_out"]
    assert left_out[0] == left_out[1] > 10


def test_each_phase_is_tuned_unless_it_sets_the_rate_itself(plan):
    conditions = {"both": phases("{text: talk.txt, training: {learning_rate: 0.5}}", "{text: books.txt}")}
    planned = plan("", conditions=conditions, tuning="{trials: 2, learning_rate: [0.1, 0.2]}", **NETWORK)
    first, second = (planned.steps[f"train both{phase} / rnn / seed 1"] for phase in (", phase 1", ""))
    assert first.settings["training"]["learning_rate"] == 0.5 and "tuned" not in first.needs
    assert "tuned" in second.needs and len(planned.trials) == 2


def test_a_stored_plan_with_phases_reads_back(plan, tmp_path):
    planned = plan(
        "", conditions={"both": phases("{text: talk.txt}", "{text: books.txt, freeze: body}")}, **NETWORK
    )
    planned.save(tmp_path)
    assert Plan.load(tmp_path) == planned


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("TOY", "{text: books.txt}", r"line 8: .*another vocabulary.*Add `reset: \[embeddings\]`"),
        (
            "{text: talk.txt, vocabulary: own}",
            "{text: books.txt, reset: body}",
            "line 8: .*another vocabulary",
        ),
        (
            "{text: talk.txt, tokens: 0}",
            "{text: books.txt}",
            "line 7: .*a budget of 0 tokens.*Give 1 or more",
        ),
        ("{text: talk.txt, epochs: 0}", "{text: books.txt}", "line 7: .*0 epochs has no tokens"),
        ("{text: talk.txt, epochs: 1, tokens: 9}", "{text: books.txt}", "not both"),
        (
            "{text: talk.txt}",
            "{text: books.txt, freeze: [body, embeddings]}",
            "line 8: .*nothing would learn",
        ),
        ("{text: talk.txt}", "{text: books.txt, reset: embedding}", "line 8: .*Did you mean 'embeddings'"),
        (
            "{text: talk.txt, vocabulary: own, test: true}",
            "{text: books.txt, reset: embeddings}",
            "Remove `test`",
        ),
        ("{text: talk.txt}", "{tokens: 5}", "line 8: .*no text to learn from"),
    ],
)
def test_a_bad_phase_is_refused_by_plan(plan, first, second, message):
    with pytest.raises(InputError, match=message):
        plan("", conditions={"bad": f"\n    phases:\n    - {first}\n    - {second}"})
