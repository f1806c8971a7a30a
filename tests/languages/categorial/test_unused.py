import pytest

from rearing.inputs.presets import presets
from rearing.languages.categorial.load import load_grammar
from rearing.languages.categorial.unused import unused_parts
from rearing.languages.weighted.reading.files import is_weighted

TEXT = r"""atoms: [S, NP]
switches: {order: ''}
classes:
  N: {words: [cats, dogs], category: NP}
  ADJ: {words: [old], category: NP/xNP}
  V: {words: [run], category: S\NP, flipped_by: order}
sets:
  train: {sentences: 2, lengths: 2-3}
  test: {sentences: 1, templates: ADJ ADJ N V}
pairs:
  order: {items: 1, templates: [N V], exchange: [N, V]}
"""


@pytest.mark.parametrize(
    "old, new, line, message",
    [
        ("[S, NP]", "[S, NP, PP]", 1, "no category uses PP"),
        ("classes:", "abbreviations: {VP: S\\NP}\nclasses:", 3, "no category uses this abbreviation"),
        ("classes:", "variables: {K: [N]}\nclasses:", 3, "no template uses $K"),
        ("classes:", "seed: 3\nclasses:", 3, "only makes up words"),
        ("category: NP}", "category: NP, flipped_by: order}", 4, "no slash to flip"),
        ("NP/xNP", "NP/xNP, swapped_by: order", 5, "no two arguments"),
        ("sets:", "  VT: {words: 1, category: S/NP/NP/NP/NP}\nsets:", 7, "no sentence of any set has this"),
        ("2-3", "1-3", 8, "no sentence of 1 words"),
        ("lengths: 2-3", "lengths: 3, grow: 2-4, phrases: 2", 8, "no sentence over 3 words is grown"),
        ("lengths: 2-3", "lengths: 2, expand: N, templates: [N V, ADJ N V]", 8, "has over 2 words"),
        ("templates: ADJ ADJ N V", "mix: [{lengths: 4}, {lengths: 5}]", 9, "draws nothing"),
        ("ADJ ADJ N V", "ADJ N V, rewrite: {N: ADJ N, V V: V}", 9, "matches nothing"),
        ("ADJ ADJ N V", "ADJ ADJ N V!", 9, "the marks (!) have no effect"),
        ("[N V]", "[N V, ADJ! N V]", 11, "'ADJ! N V' gives no item"),
    ],
)
def test_what_has_no_effect_is_named_with_its_line(load, old, new, line, message):
    assert old in TEXT
    (note,) = unused_parts(load(TEXT.replace(old, new)), ["0", "1"])
    assert f"line {line}: " in note and message in note


def test_a_class_that_one_language_uses_is_not_named(load):
    late = "  LATE: {words: 1, category: S\\(S/NP)}\n"
    grammar = load(TEXT.replace("sets:", late + "sets:"))
    assert len(unused_parts(grammar, ["0"])) == 1 and unused_parts(grammar, ["0", "1"]) == []


def test_the_presets_and_the_manuals_example_use_all_that_they_give(load, agreement):
    categorial = [path for path in presets("grammar").values() if not is_weighted(path)]
    for grammar in [load(agreement), *map(load_grammar, categorial)]:
        assert unused_parts(grammar, grammar.codes) == []
