"""The tables that look inside a test: at its regions, and at single items and their words."""

from rearing.analysis.columns.declaration import Declared

_COMPARISON = {"comparison": "the number of the comparison, from 1"}

CLOSE_UP = {
    "region_surprisals": Declared(
        "condition, model, test of regions, cell and region that has words",
        "condition model test low high seeds items note",
        {
            "cell": "the cell: its levels between commas, or its condition in a SyntaxGym suite",
            "region": "the region's name or number",
            "place": "its place in the sentence, from 1",
            "bits": "its mean surprisal. An item in which it is empty counts as 0",
        },
    ),
    "moved_items": Declared(
        "item that the report lists as having moved most between two conditions",
        "a b model test item seeds items",
        {
            **_COMPARISON,
            "outcome": "`margin`, `preference`, `score` or `formula`",
            "unit": "the outcome's unit",
            "rival": "the one bad variant that the margin is over, if the question names one",
            "among": "the group of items that the question is about, if it names one",
            "higher": "how many of all the items are higher in a than in b",
            "lower": "how many are lower",
            "in_a": "this item's outcome in a, averaged over the seeds that a and b share",
            "in_b": "the same in b",
            "agreeing": "the number of seeds in which it moved the same way as on average",
            "text": "its first variant's sentence, before any edit",
        },
    ),
    "moved_words": Declared(
        "word of such an item, in each variant and condition",
        "condition item",
        {
            **_COMPARISON,
            "variant": "the variant, or the cell in a test of regions",
            "place": "the word's place in the sentence, from 1",
            "word": "the word. `<end>` is the end of the utterance",
            "bits": "its surprisal, averaged over the same seeds",
            "scored": "whether it counts towards the variant's score, as a prefix does not",
        },
    ),
}
