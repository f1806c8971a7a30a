import random
from itertools import permutations

import pytest

from rearing.corpus.annotation.word_classes import WordTest
from rearing.corpus.constructions.construction import open_construction
from rearing.corpus.constructions.detect import Detector, checked_detectors
from rearing.corpus.constructions.tree import Node, TooManyTries, TreePattern, Trees, with_required
from rearing.errors import InputError

TREE = """\
classes:
  verb: {tag: VBN}
tree:
  verb: verb
  auxiliary: {dep: auxpass, child_of: verb}
  by: {dep: agent, child_of: verb, optional: true}
  agent: {dep: pobj, child_of: by}
examples: {positive: It was broken.}
"""


@pytest.fixture
def load(tmp_path):
    def load(old="", new=""):
        assert old in TREE
        (tmp_path / "mine.yaml").write_text(TREE.replace(old, new))
        return open_construction("mine.yaml", tmp_path)

    return load


@pytest.fixture(scope="module")
def passive(english_pipeline):
    return Detector(open_construction("passive"), english_pipeline)


def slots(detector, text):
    matches = dict(detector.find([text])).get(0, [])
    return [{name: text[start:end] for name, (start, end) in match.slots.items()} for match in matches]


def test_an_optional_node_binds_no_stray_word(passive):
    bare = {"subject": "vase", "auxiliary": "was", "verb": "broken"}
    assert slots(passive, "The vase was broken") == [bare]
    assert slots(passive, "The vase was broken in the kitchen.") == [bare]
    full = {"subject": "cup", "auxiliary": "was", "verb": "stolen", "by": "by", "agent": "thief"}
    assert slots(passive, "The vase was broken, and the cup was stolen by a thief.") == [bare, full]


def test_an_absent_node_forbids_a_match_and_is_no_slot(load, english_pipeline):
    construction = load("optional", "absent")
    assert construction.slots == ("verb", "auxiliary")
    texts = ["The vase was broken by the children.", "The vase was broken."]
    assert [index for index, _ in Detector(construction, english_pipeline).find(texts)] == [1]


def letters(text):
    return (WordTest((("word", tuple(text)),)),)


def random_case(generator):
    nodes = [Node("0", letters("ab"))]
    for n in range(1, generator.randint(2, 4)):
        relation = generator.choice(["child_of", "head_of", "descendant_of"])
        relative = str(generator.randrange(n))
        order = generator.choice([{}, {}, {"before": (relative,)}, {"after": ("0",)}])
        presence = generator.choice(["required", "required", "optional", "absent"])
        tests = letters(generator.choice(["a", "b", "ab"]))
        nodes.append(Node(str(n), tests, relation, relative, presence=presence, **order))
    order = generator.sample(range(6), 6)
    heads = {word: generator.choice(order[: place or 1]) for place, word in enumerate(order)}
    return tuple(nodes), generator.choices("ab", k=6), [heads[word] for word in range(6)]


def holds(node, binding, words, heads):
    word = binding[node.name]
    above = [word]
    while heads[above[-1]] != above[-1]:
        above.append(heads[above[-1]])
    other = binding.get(node.relative)
    related = {"": True, "child_of": other in above[1:2], "descendant_of": other in above[1:]}
    return (
        words[word] in node.tests[0].allowed[0][1]
        and (heads[other] == word if node.relation == "head_of" else related[node.relation])
        and all(word < binding[name] for name in node.before)
        and all(word > binding[name] for name in node.after)
    )


def plain_ways(tree, first, bound, words, heads):
    """Every way to bind a node's group, by trying all the words."""
    group = with_required(tree, first)
    names = [node.name for node in group]
    absent = [node for node in tree if node.presence == "absent" and node.relative in names]
    for chosen in permutations(set(range(6)) - set(bound.values()), len(group)):
        binding = bound | dict(zip(names, chosen, strict=True))
        if all(holds(node, binding, words, heads) for node in group) and not any(
            next(plain_ways(tree, node, binding, words, heads), None) for node in absent
        ):
            yield binding


def test_the_search_agrees_with_trying_every_binding():
    generator, matches = random.Random(1), 0
    for _ in range(400):
        tree, words, heads = random_case(generator)
        pattern = TreePattern(Trees((tree,)))
        found = pattern.bindings(list(map(pattern.mask, words)), heads)
        anchors = {binding["0"] for binding in plain_ways(tree, tree[0], {}, words, heads)}
        assert [binding["0"] for binding in found] == sorted(anchors)
        for binding in found:
            bound = [node for node in tree if node.name in binding]
            assert len(set(binding.values())) == len(binding)
            assert all(node.presence != "absent" and holds(node, binding, words, heads) for node in bound)
            optional = [n for n in tree if n.presence == "optional" and n.relative in binding]
            left = [node for node in optional if node.name not in binding]
            assert not any(next(plain_ways(tree, node, binding, words, heads), None) for node in left)
        matches += len(found)
    assert matches > 400


def test_a_search_that_explodes_is_stopped():
    children = [Node(str(n), letters("b"), "child_of", "0") for n in range(1, 14)]
    pattern = TreePattern(Trees(((Node("0", letters("a")), *children),)))
    with pytest.raises(TooManyTries):
        pattern.bindings(list(map(pattern.mask, "a" + "b" * 12)), [0] * 13)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("verb: verb", "verb: {is: verb, optional: true}", "line 4: .*is the anchor"),
        ("auxpass, child_of: verb", "auxpass", "line 5: .*how it is joined"),
        ("child_of: by", "child_of: bye", "line 7: .*no node 'bye'.*Did you mean 'by'"),
        ("child_of: by", "child_of: by, head_of: verb", "line 7: .*only one of"),
        ("child_of: by", "child_of: verb, after: by", "line 7: .*'by' may have no word"),
        ("optional: true", "optional: true, absent: true", "line 6: .*both optional and absent"),
        ("tree:", "pattern: any\ntree:", "line 4: .*a 'pattern' or a 'tree'"),
    ],
    ids=range(7),
)
def test_a_fault_is_reported_with_its_line(load, old, new, message):
    with pytest.raises(InputError, match=f"mine.yaml, {message}"):
        load(old, new)


DATIVE = """\
tree:
  verb: any
  theme: {dep: obj, child_of: verb, subtree: true}
  recipient: {dep: obl, child_of: verb, subtree: true}
  to: {dep: case, child_of: recipient}
"""


def test_a_subtree_has_all_that_hangs_on_its_word_but_other_slots_and_commas(tmp_path):
    rows = "Kim 2 nsubj|gave 0 root|a 4 det|book 2 obj|, 4 punct|to 8 case|the 8 det|boy 2 obl|there 8 advmod"
    words = [row.split() for row in rows.split("|")]
    lines = [f"{n}\t{w}\t{w}\tX\tX\t_\t{head}\t{dep}\t_\t_\n" for n, (w, head, dep) in enumerate(words, 1)]
    (tmp_path / "t.conllu").write_text("".join(lines))
    (tmp_path / "mine.yaml").write_text(DATIVE)
    construction = open_construction("mine.yaml", tmp_path)
    with checked_detectors([construction], [tmp_path / "t.conllu"], "blank:en") as (detector,):
        found = slots(detector, "Kim gave a book , to the boy there")
    assert found == [{"verb": "gave", "theme": "a book", "to": "to", "recipient": "the boy there"}]
    (tmp_path / "mine.yaml").write_text(DATIVE.replace(", subtree: true", ""))
    assert open_construction("mine.yaml", tmp_path).fingerprint != construction.fingerprint
