"""The presets that have two sets of labels, on trees in those of Universal Dependencies."""

import re
from pathlib import Path

import pytest

from rearing.corpus.annotation.treebank import write_treebank
from rearing.corpus.constructions.construction import load_construction, open_construction
from rearing.corpus.constructions.detect import Detector, mark_slots

POS = {"NN": "NOUN", "PR": "PRON", "WP": "PRON", "VB": "VERB", "DT": "DET", "JJ": "ADJ"}
# The preset, what it must mark or None, and each word as word/tag/head/relation.
CASES = [
    (
        "double-object",
        "She [verb gave] [recipient the boy] [theme a book]",
        "She/PRP/2/nsubj gave/VBD/0/root the/DT/4/det boy/NN/2/iobj a/DT/6/det book/NN/2/obj",
    ),
    (
        "prepositional-dative",
        "[verb Give] [theme a book] [to to] [recipient the boy]",
        "Give/VB/0/root a/DT/3/det book/NN/1/obj to/IN/6/case the/DT/6/det boy/NN/1/obl",
    ),
    ("prepositional-dative", None, "Send/VB/0/root it/PRP/1/obj to/IN/4/case town/NN/1/obl"),
    (
        "prepositional-dative",
        None,
        "Give/VB/0/root back/RP/1/compound:prt that/DT/1/obj to/IN/5/case me/PRP/1/obl",
    ),
    (
        "agreement-across-phrase",
        "[subject Keys] [preposition to] [noun it] [verb are] [predicate rare]",
        "Keys/NNS/5/nsubj to/IN/3/case it/PRP/1/nmod are/VBP/5/cop rare/JJ/0/root",
    ),
    (
        "agreement-across-clause",
        "[subject Boys] [clause who ran] [verb win]",
        "Boys/NNS/4/nsubj who/WP/3/nsubj ran/VBD/1/acl:relcl win/VBP/0/root",
    ),
    (
        "determiner-noun",
        "[determiner those] old [noun books]",
        "those/DT/3/det old/JJ/3/amod books/NNS/0/root",
    ),
    (
        "reflexive",
        "[subject We] [verb talk] [preposition of] [reflexive ourselves]",
        "We/PRP/2/nsubj talk/VBP/0/root of/IN/4/case ourselves/PRP/2/obl",
    ),
    ("third-person-verb", "[subject They] [verb know]", "They/PRP/2/nsubj know/VBP/0/root"),
    ("third-person-verb", None, "Kim/NNP/4/nsubj and/CC/3/cc I/PRP/1/conj know/VBP/0/root"),
    (
        "filler-gap",
        "Eat [filler what] [subject she] [verb bought]",
        "Eat/VB/0/root what/WP/1/obj she/PRP/4/nsubj bought/VBD/2/acl:relcl",
    ),
    (
        "filler-gap",
        "[filler Who] we [verb spoke] to",
        "Who/WP/3/obl we/PRP/3/nsubj spoke/VBD/0/root to/IN/1/case",
    ),
    ("filler-gap", None, "boys/NNS/0/root who/WP/3/nsubj ran/VBD/1/acl:relcl"),
    ("npi", None, "Stay/VB/0/root for/IN/3/case ever/RB/1/obl"),
    (
        "npi-negation",
        "It is [licensor not] [item anything]",
        "It/PRP/4/nsubj is/VBZ/4/cop not/RB/4/advmod anything/NN/0/root",
    ),
    (
        "npi-negation",
        None,
        "Never/RB/2/advmod go/VB/0/root but/CC/5/cc we/PRP/5/nsubj eat/VBP/2/conj anything/NN/5/obj",
    ),
    (
        "npi-no",
        "[licensor Nobody] [head saw] [item anyone]",
        "Nobody/NN/2/nsubj saw/VBD/0/root anyone/NN/2/obj",
    ),
    (
        "npi-adverb",
        "We [licensor seldom] [head see] [item anyone]",
        "We/PRP/3/nsubj seldom/RB/3/advmod see/VBP/0/root anyone/NN/3/obj",
    ),
    (
        "npi-only",
        "[licensor Only] [noun Kim] [item ever] [head came]",
        "Only/RB/2/advmod Kim/NNP/4/nsubj ever/RB/4/advmod came/VBD/0/root",
    ),
    (
        "npi-question",
        "Did [item anyone] [head come] [licensor ?]",
        "Did/VBD/3/aux anyone/NN/3/nsubj come/VB/0/root ?/./3/punct",
    ),
    (
        "npi-conditional",
        "Go [licensor if] [item anyone] [head comes]",
        "Go/VB/0/root if/IN/4/mark anyone/NN/4/nsubj comes/VBZ/1/advcl",
    ),
    ("npi-conditional", None, "Ask/VB/0/root if/IN/4/mark anyone/NN/4/nsubj comes/VBZ/1/advcl"),
    (
        "npi-without",
        "Go [licensor without] [item any] [head money]",
        "Go/VB/0/root without/IN/4/case any/DT/4/det money/NN/1/obl",
    ),
    (
        "npi-comparative",
        "taller [licensor than] [item anyone]",
        "taller/JJR/0/root than/IN/3/case anyone/NN/1/obl",
    ),
    (
        "npi-superlative",
        "[licensor best] [noun book] I [item ever] read",
        "best/JJS/2/amod book/NN/0/root I/PRP/5/nsubj ever/RB/5/advmod read/VBD/2/acl:relcl",
    ),
]


@pytest.mark.parametrize(("preset", "expected", "tree"), CASES, ids=[case[0] for case in CASES])
def test_the_slots_in_a_treebank(tmp_path, preset, expected, tree):
    words = [word.split("/") for word in tree.split()]
    rows = [
        f"{number}\t{word}\t_\t{POS.get(tag[:2], 'X')}\t{tag}\t_\t{head}\t{relation}\t_\t_\n"
        for number, (word, tag, head, relation) in enumerate(words, 1)
    ]
    (tmp_path / "a.conllu").write_text("".join(rows))
    write_treebank([tmp_path / "a.conllu"], tmp_path / "stored")
    detector = Detector(open_construction(preset), treebank=tmp_path / "stored")
    text = " ".join(word for word, *_ in words)
    found = [mark_slots(text, one.slots.items()) for _, matches in detector.find([text]) for one in matches]
    assert found == ([expected] if expected else []) and not detector.unannotated


def test_the_manuals_variations_pass_their_examples(english_pipeline, tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "construction-presets.md").read_text(encoding="utf-8")
    files = re.findall(r"```yaml\n(name:.*?)```", page, re.DOTALL)
    assert len(files) == 2
    for text in files:
        (tmp_path / "mine.yaml").write_text(text)
        Detector(load_construction(tmp_path / "mine.yaml"), english_pipeline).check_examples()
