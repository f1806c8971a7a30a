import random
import re

from rearing.corpus.overlap import find_phrases


def test_the_search_finds_what_a_plain_one_does():
    draw = random.Random(0)
    words, gaps = ["a", "A", "cat", "of", "7", "café", "Elephant"], [" ", ", ", "_", " - ", "\u2019", "\t"]

    def text(most):
        return "".join(draw.choice(words) + draw.choice(gaps) for _ in range(draw.randint(0, most)))

    def plain(text):
        return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "

    for least in (1, 2, 3):
        phrases = [one for one in (text(5) for _ in range(60)) if len(plain(one).split()) >= least]
        texts = [text(12) for _ in range(200)]
        pairs = [(p, t) for p in range(len(phrases)) for t in range(len(texts))]
        expected = [(p, t) for p, t in pairs if plain(phrases[p]) in plain(texts[t])]
        assert expected
        assert sorted(find_phrases([*phrases, "?"], texts)) == expected
