"""Edits that make another language, and edits that know the parse, in whole studies."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rearing.errors import InputError

VERB = "tree: {verb: {is: [tag=VBZ, tag=VBP]}}\nexamples: {positive: The dog sees it.}\n"
DATIVE = """\
tree:
  verb: any
  recipient: {dep: iobj, child_of: verb, subtree: true}
  theme: {dep: obj, child_of: verb, subtree: true}
"""
HOP = "mark: verb.yaml, slot: verb, by: tag, markers: {VBZ: <S>, VBP: <P>}, lemma: true"
CODE = """
def subject(text, known):
    return [{"subject": word.subtree, "verb": word.head} for word in known.words if word.dep == "nsubj"]

def in_parts(text, known):
    (instance,) = known.instances
    if "cats" in text and "owl" in text:
        return None
    return [slot.text for slot in instance.slots.values()] + [str(known.random.randrange(10**6))]

def numbered(text, known):
    return f"{known.random.randrange(10**6)} {text}"

def no_articles(text, known):
    return " ".join(word.text for word in known.words if word.dep != "det")
"""
ON_TREES = {"tests": "{}"}


def write_treebank(path, count, seed):
    """ "The dog gives 7 cats an owl.", or else "The dogs see 7 cats."."""
    rng, blocks = random.Random(seed), []
    for _ in range(count):
        noun, ending, tag = rng.choice([("dog", "s", "VBZ"), ("dogs", "", "VBP")])
        verb, number = rng.choice(["give", "see", "see", "like"]), str(rng.randrange(10**6))
        rows = [("The", "the", "DT", 2, "det"), (noun, "dog", "NN", 3, "nsubj")]
        rows += [(verb + ending, verb, tag, 0, "root"), (number, number, "CD", 5, "nummod")]
        rows += [(rng.choice(["cats", "hens"]), "cat", "NNS", 3, "iobj" if verb == "give" else "obj")]
        rows += [("an", "a", "DT", 7, "det"), ("owl", "owl", "NN", 3, "obj")] * (verb == "give")
        lines = [f"# text = {' '.join(row[0] for row in rows)}."]
        for at, (word, lemma, tag, head, relation) in enumerate([*rows, (".", ".", ".", 3, "punct")], 1):
            lines.append(f"{at}\t{word}\t{lemma}\tX\t{tag}\t_\t{head}\t{relation}\t_\t_")
        blocks.append("\n".join(lines))
    Path(path).write_text("\n\n".join(blocks) + "\n")


@pytest.fixture(autouse=True)
def files(project):
    write_treebank("trees.conllu", 300, 0)
    Path("verb.yaml").write_text(VERB)
    Path("dative.yaml").write_text(DATIVE)
    Path("mine.py").write_text(Path("mine.py").read_text() + CODE)


def notes(tables, condition):
    return " ".join(tables["edits"].query("condition == @condition")["note"])


def test_permuted_languages_keep_their_sentences_tokens_and_instances(run, stored):
    conditions = {
        "english": "[]",
        "reversed": "[{permute: reverse, unit: tokens}]",
        "shuffled": "[{permute: shuffle}]",
        "marked": "[{permute: none, marker: <R>}, {permute: even-odd}]",
    }
    corpus = "{text: books.txt, validation_words: 300, tokenizer: {vocabulary: 330}}"
    tables = run(corpus, conditions=conditions, constructions="['mine.py:big']")
    (_, english), (lines, backwards) = stored("english"), stored("reversed")
    assert any("‿" in line for line in lines)
    for part in ("training", "validation"):
        plain, turned = getattr(english, part), getattr(backwards, part)
        assert list(plain.lengths) == list(turned.lengths)
        places = plain.starts[5] + np.arange(plain.lengths[5] - 1)
        assert list(plain.at(places)) == list(turned.at(places))[::-1]
    sizes = tables["accounting"].set_index("condition")
    assert sizes["utterances"].nunique() == 1 and not sizes["unreached_share"].any()
    assert (
        sizes["tokens_final"]["marked"] == sizes["tokens_final"]["english"] + sizes["utterances"]["english"]
    )
    assert tables["instances"]["in_corpus"].nunique() == 1 and tables["instances"]["in_corpus"].min() > 100
    perplexity = tables["perplexity"].query("model == 'tri'").set_index("condition")["perplexity"]
    assert perplexity["reversed"] == pytest.approx(perplexity["english"], rel=0.1)
    assert perplexity["shuffled"] > 1.2 * perplexity["english"]
    assert "adds chance" in notes(tables, "shuffled") and "neither loses" in notes(tables, "reversed")


def test_counting_languages_keep_only_the_sentences_with_room(run, stored):
    write_treebank("dev.conllu", 40, 1)
    conditions = {"english": "[]", "no-hop": f"[{{{HOP}}}]", "hop": f"[{{{HOP}, after: 3}}]"}
    conditions["token-hop"] = f"[{{{HOP}, after: 1, unit: tokens}}]"
    tables = run("text: trees.conllu, validation: dev.conllu", conditions=conditions, **ON_TREES)
    for english, no_hop, hop, token_hop in zip(*(stored(name)[0] for name in conditions), strict=True):
        _, noun, verb, number, animals, _, _ = english.split()
        marker = {"gives": "<S>", "give": "<P>"}[verb]
        assert no_hop == f"The {noun} give {marker} {number} {animals} an owl."
        assert hop == f"The {noun} give {number} {animals} an {marker} owl."
        assert token_hop.replace(f" {marker} ‿", "") == f"The {noun} give {number} {animals} an owl."
    assert tables["accounting"]["validation_left_out"].min() > 10
    assert len(stored("hop")[1].tokenizer.encode("<S>").ids) == 1


def test_a_treebank_is_linearized_and_a_test_without_trees_is_refused_by_name(run, stored):
    conditions = {"english": "[{linearize: original}]", "ov": "[{linearize: swap, relations: obj}]"}
    tables = run("text: trees.conllu", conditions=conditions, **ON_TREES)
    for english, swapped in zip(stored("english")[0], stored("ov")[0], strict=True):
        the, noun, verb, *rest = english[:-1].split()
        assert swapped == " ".join([the, noun, *rest[-2:], verb, *rest[:-2]]) + "."
    assert "not projective: 0." in notes(tables, "ov")
    with pytest.raises(InputError, match="items of pairs: .*not in the treebank"):
        run("text: trees.conllu", conditions=conditions)


def test_items_are_parsed_and_stay_minimal_pairs(run, stored, english_pipeline):
    Path("books.txt").write_text("".join(f"The girl reads {n} books in the garden.\n" for n in range(60)))
    Path("items.csv").write_text("item,prefix,good,bad\n1,The old man,likes the books.,like the books.\n")
    conditions = {"english": "[]", "ov": "[{linearize: swap, relations: dobj}]"}
    tables = run("text: books.txt", conditions=conditions)
    assert "The girl 7 books reads in the garden." in stored("ov")[0]
    (path,) = Path("out/steps").glob("wording-*/1/items.parquet")
    items = pd.read_parquet(path)
    assert list(items["prefix"]) == ["The old man"] * 2
    assert list(items["target"]) == ["the books likes.", "the books like."]
    assert len(tables["items"]) == 2


def test_a_template_rebuilds_subtrees_and_an_order_moves_them(run, stored):
    conditions = {
        "english": "[]",
        "to": "[{reorder: dative.yaml, template: '{verb} {theme} to {recipient}'}]",
        "turned": "[{reorder: dative.yaml, order: [theme, recipient]}]",
    }
    run("text: trees.conllu, match: sentences", conditions=conditions, **ON_TREES)
    for english, to, turned in zip(*(stored(name)[0] for name in conditions), strict=True):
        start, rest = " ".join(english.split()[:3]), " ".join(english.split()[3:5])
        is_dative = "give" in english
        assert to == (f"{start} an owl to {rest}." if is_dative else english)
        assert turned == (f"{start} an owl {rest}." if is_dative else english)


def test_thinning_leaves_exact_and_nested_doses(run, stored):
    amounts = {
        "all": "share: 0",
        "five": "leave: 5",
        "ten": "leave: 10",
        "fewer": "count: 7",
        "each": "leave: 3, per: verb",
        "one": "leave: 3, per: verb, fillers: Sees",
        "none": "per: verb, fillers: [see], reach: [train, validation]",
    }
    conditions = {name: f"[{{remove: verb.yaml, {amount}}}]" for name, amount in amounts.items()}
    run("text: trees.conllu, match: none", conditions=conditions, **ON_TREES)
    lines = {name: stored(name)[0] for name in amounts}
    verbs = {name: [line.split()[2] for line in own] for name, own in lines.items()}
    assert (len(lines["five"]), len(lines["ten"]), len(lines["fewer"])) == (5, 10, len(lines["all"]) - 7)
    assert set(lines["five"]) < set(lines["ten"])
    assert sorted(verbs["each"]) == sorted([*set(verbs["all"])] * 3)
    assert verbs["one"].count("sees") == 3 and verbs["one"].count("see") == verbs["all"].count("see")
    assert verbs["none"] == [verb for verb in verbs["all"] if verb != "see"]


def test_functions_may_take_the_parse_and_give_several_lines(run, stored):
    conditions = {"english": "[]", "parts": "[{rewrite: 'mine.py:in_parts', where: 'mine.py:subject'}]"}
    run("text: trees.conllu, match: sentences", conditions=conditions, **ON_TREES)
    english, parts = stored("english")[0], stored("parts")[0]
    assert not any("cats an owl" in line for line in english)
    assert parts[::3] == [" ".join(line.split()[:2]) for line in english]
    assert parts[1::3] == [line.split()[2] for line in english]
    assert len(set(parts[2::3])) > 0.9 * len(english)


def test_the_variants_of_an_item_get_the_same_draws_from_a_rewrite(run):
    conditions = {"numbered": "[{rewrite: 'mine.py:numbered', reach: all}]"}
    run("text: talk.txt, pipeline: 'blank:en'", conditions=conditions)
    (path,) = Path("out/steps").glob("wording-*/1/items.parquet")
    items = pd.read_parquet(path)
    drawn = (items["prefix"] + items["target"]).str.split().str[0]
    assert (drawn.groupby(items["item"]).nunique() == 1).all() and drawn.nunique() == 8


@pytest.mark.parametrize(
    "edit",
    [
        "linearize: swap, relations: obj",
        "rewrite: 'mine.py:no_articles', reach: all",
        "remove: 'mine.py:subject', reach: validation",
    ],
)
def test_held_out_lines_that_a_treebank_lacks_are_refused_although_it_has_one(run, edit):
    known = Path("trees.conllu").read_text().splitlines()[0].removeprefix("# text = ")
    Path("dev.txt").write_text(f"{known}\nThe dog sees an owl.\n")
    with pytest.raises(InputError, match="not in the treebank"):
        run("text: trees.conllu, validation: dev.txt", conditions={"edited": f"[{{{edit}}}]"}, **ON_TREES)


def test_an_item_is_set_aside_if_a_tree_is_found_in_only_one_of_two_like_variants(run, english_pipeline):
    Path("books.txt").write_text("".join(f"She gave the boy {n} books.\n" for n in range(2, 60)))
    rows = ["1,He gave the girl a ring.,He gave the girl a rings.", "2,He gave her a cup.,He ate her a cup."]
    rows.append("3,He gave her a hat.,He gave a hat her.")
    Path("items.csv").write_text("\n".join(["item,good,bad", *rows]))
    edit = "{reorder: double-object, template: '{verb} {theme} to {recipient}', reach: all}"
    run("text: books.txt, match: sentences", conditions={"to": f"[{edit}]"})
    (path,) = Path("out/steps").glob("wording-*/1/items.parquet")
    assert set(pd.read_parquet(path)["item"]) == {"1", "3"}


def test_a_dose_that_downsampling_would_cut_is_pointed_out(plan):
    conditions = {"five": "[{remove: verb.yaml, leave: 5}]", "none": "[{remove: verb.yaml}]"}
    for match, warnings in (("downsample", 1), ("refill", 0)):
        planned = plan(f"text: trees.conllu, match: {match}", conditions=conditions, **ON_TREES)
        assert sum("fewer instances" in warning for warning in planned.warnings) == warnings


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ("{permute: none}", "changes nothing"),
        ("{permute: reverse, marker: dog}", "the marker 'dog' is in the text already"),
        ("{mark: verb.yaml, slot: verbs, marker: X}", "line 5: .*no slot 'verbs'"),
        ("{mark: verb.yaml, slot: verb, by: tag, markers: {VB: X}}", "no slot has a value of tag"),
        ("{mark: verb.yaml, slot: verb, marker: X, after: 9, reach: train}", "none has room"),
        ("{linearize: swap, relations: dobj}", "the treebank has no relation 'dobj'. Did you mean 'obj'"),
        ("{linearize: sides, after: obj}", "changed none of"),
        ("{linearize: swap, before: obj}", "`before` does not go with"),
        ("{permute: reverse}, {remove: verb.yaml}", "line 5: .*in another language by now"),
        ("{remove: dative.yaml, leave: 1000}", "`leave` is 1,000, but 'dative' has"),
        ("{remove: verb.yaml, per: verb, fillers: [sees, runs], leave: 1}", "0 instances with 'runs'"),
        ("{reorder: dative.yaml, template: '{verb} {goal}'}", "no slot 'goal'"),
        ("{reorder: dative.yaml, order: [recipient, theme]}", "changes no instance"),
    ],
)
def test_bad_edits_are_refused_before_any_training(run, done, edits, message):
    with pytest.raises(InputError, match=message):
        run("text: trees.conllu", conditions={"bad": f"[{edits}]"}, **ON_TREES)
    assert not [step for step in done if step.startswith("estimate")]


def test_plan_knows_a_pipelines_relations(plan, english_pipeline):
    with pytest.raises(InputError, match="no relation 'obj'. Did you mean"):
        plan("text: books.txt", conditions={"bad": "[{linearize: swap, relations: obj}]"})
    with pytest.raises(InputError, match="gives no trees"):
        plan("text: books.txt, pipeline: 'blank:en'", conditions={"bad": "[{linearize: longest-first}]"})
