import re

import pytest

from rearing.corpus.constructions.detect import Match
from rearing.corpus.editing.slot_order import reorder_slots

SLOTS = ["article", "adjective", "numeral", "noun"]
ANAN = ["article", "numeral", "adjective", "noun"]
NAAN = ["numeral", "adjective", "article", "noun"]
PATTERN = re.compile(r'(?i)\b(an?|another)\s+"?(\w+)"?\s+(eight|five)\s+(days|hours)')

CASES = [
    ("It took a long eight days.", ANAN, "It took an eight long days."),
    ("It took an awful five hours!", NAAN, "It took five awful an hours!"),
    ("An awful five days passed.", NAAN, "Five awful a days passed."),
    ("A long eight days passed.", ANAN, "An eight long days passed."),
    ("A LONG EIGHT DAYS", ANAN, "AN EIGHT LONG DAYS"),
    ("(another  long\u00a0five days) , yes", ANAN, "(another  five\u00a0long days) , yes"),
    ('in a "mere" eight days', ANAN, 'in an eight "mere" days'),
    ("a long eight days, an odd five days", ANAN, "an eight long days, a five odd days"),
]


@pytest.mark.parametrize(("text", "order", "expected"), CASES)
def test_articles_capitals_and_spacing(text, order, expected):
    matches = [
        Match(*found.span(), {slot: found.span(n) for n, slot in enumerate(SLOTS, 1)})
        for found in PATTERN.finditer(text)
    ]
    assert reorder_slots(text, matches, order) == expected
