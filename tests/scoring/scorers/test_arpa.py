import math

import numpy as np
import pandas as pd
import pytest

from rearing.corpus.tokenizer import tokenize, train_bpe
from rearing.errors import InputError
from rearing.inputs.text import open_file
from rearing.models.ngram import estimate, read_arpa, save_ngram, write_arpa
from rearing.scoring.measures.variants import score_items
from rearing.scoring.scorers.ngram import export_arpa, load_arpa, load_ngram_run
from rearing.tokens import Tokens

LN10 = math.log(10)
SMALL = (
    "\\data\\\nngram 1=4\nngram 2=1\nngram 3=1\n\n"
    "\\1-grams:\n-99\t<s>\t-0.5\n-1\t</s>\n-0.25\ta\t-0.125\n-2\tb\n\n"
    "\\2-grams:\n-0.75\t<s> a\n\n\\3-grams:\n-0.0625\ta b a\n\n\\end\\\n"
)


def entries(path):
    """log10 probability and back-off weight by n-gram, read without the code under test."""
    with open_file(path, "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file if "\t" in line]
    return {tuple(row[1].split(" ")): (float(row[0]), float((*row, 0)[2])) for row in rows}


def backed_off(table, context, word):
    if (*context, word) in table:
        return table[*context, word][0]
    return table.get(context, (0, 0))[1] + backed_off(table, context[1:], word)


def train(text, order, arpa):
    lines = [line.split() for line in text.read_text(encoding="utf-8").splitlines()]
    words = ["", "<unk>", *dict.fromkeys(word for line in lines for word in line)]
    numbers = {word: token for token, word in enumerate(words)}
    ngram = estimate(Tokens.from_lists([[numbers[w] for w in line] for line in lines]), len(words), order)
    write_arpa(arpa, ngram, words)
    return ngram


def score(model, targets, prefix="", **options):
    items = pd.DataFrame({"item": "1", "variant": "good", "prefix": prefix, "target": targets})
    return score_items(model, items, **options)


def largest_difference(ours, theirs):
    ours, theirs = entries(ours), entries(theirs)
    assert ours.keys() == theirs.keys()
    # <s> is never predicted. lmplz writes 0 for it, and we the usual -99.
    ours["<s>",] = (theirs["<s>",][0], ours["<s>",][1])
    return np.abs(np.array([ours[gram] for gram in theirs]) - list(theirs.values())).max()


def test_the_4gram_is_kenlms(shared_data, tmp_path):
    folder = shared_data / "kenlm"
    assert train(folder / "gum_train.txt", 4, tmp_path / "ours.arpa").notes == []
    assert largest_difference(tmp_path / "ours.arpa", folder / "gum_4gram.arpa.xz") < 1e-4
    rows = [line.split("\t") for line in (folder / "gum_test_log10.tsv").read_text("utf-8").splitlines()[1:]]
    for path in (tmp_path / "ours.arpa", folder / "gum_4gram.arpa.xz"):
        found = score(load_arpa(path), [text for _, text in rows], end=True)["logprob"]
        assert found.tolist() == pytest.approx([float(log10) * LN10 for log10, _ in rows], abs=1e-3)


@pytest.mark.parametrize(("name", "suffix"), [("toy0", ".gz"), ("toy1", ".xz")])
def test_fallback_discounts_are_kenlms(shared_data, tmp_path, name, suffix):
    ours = tmp_path / f"ours.arpa{suffix}"
    assert train(shared_data / "kenlm" / f"{name}.txt", 3, ours).notes
    assert largest_difference(ours, shared_data / "kenlm" / f"{name}.arpa") < 1e-6
    assert list(tmp_path.iterdir()) == [ours]


def test_scores_are_in_nats(shared_data, tmp_path):
    toy = score(load_arpa(shared_data / "kenlm/toy0.arpa"), ["a a b a"], end=True)
    assert toy["logprob"][0] == pytest.approx(-3.333150, abs=1e-6)
    assert toy["unigram_logprob"].isna().all()
    train(shared_data / "kenlm/toy0.txt", 1, tmp_path / "1.arpa")
    own = score(load_arpa(tmp_path / "1.arpa"), ["a a b a"])
    assert own["logprob"][0] - own["unigram_logprob"][0] == pytest.approx(0)
    # Counts of 5, 3 and 2 (the ends) lose 1.5, 1.5 and 1, which four tokens then share.
    assert own["logprob"][0] == pytest.approx(3 * math.log(0.45) + math.log(0.25))


@pytest.mark.parametrize("name", ["test.arpa", "test_nounk.arpa"])
def test_back_off_with_gaps_in_the_file(shared_data, tmp_path, name):
    path = shared_data / "kenlm" / name
    table, (ngram, words) = entries(path), read_arpa(path)
    numbers = {word: token for token, word in enumerate(words)} | {"<s>": 0}
    for context in (gram for gram in table if "</s>" not in gram):
        expected = [backed_off(table, context, word) * LN10 for word in words]
        ids = [numbers[word] for word in context]
        assert ngram.following(ids) == pytest.approx(expected, abs=1e-5)
        scored = ngram.logprobs([(*ids, token) for token in range(len(words))])
        assert [one[-1] for one in scored] == pytest.approx(expected, abs=1e-5)
    write_arpa(tmp_path / name, ngram, words)
    assert largest_difference(tmp_path / name, path) < 1e-5


def test_unknown_words(shared_data, caplog):
    model = load_arpa(shared_data / "kenlm/test.arpa")
    found = score(model, ["zebra", "<s>", "</s>"])["logprob"] / LN10
    assert found.tolist() == pytest.approx([-0.4149733 - 1.995635] * 3)
    assert "unknown to the model" in caplog.text
    with pytest.raises(InputError, match="'zebra'"):
        score(load_arpa(shared_data / "kenlm/test_nounk.arpa"), ["a zebra"])


def test_without_the_start(shared_data):
    model = load_arpa(shared_data / "kenlm/test.arpa")
    assert score(model, ["on"], "looking")["logprob"][0] == pytest.approx(-0.3488368 * LN10)
    assert score(model, ["on"], "looking", bos=False)["logprob"][0] == pytest.approx(-0.4638903 * LN10)


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        "\ufeff" + SMALL.replace("\n", " \r\n").replace("\t", "  "),
        "Made by hand.\n\n" + SMALL.replace("ngram 1=4", "NGRAM 1 = 4").replace("-99", "-inf").rstrip(),
        SMALL.replace("2=1", "2=3").replace("<s> a\n", "<s> a\n-1\t</s> a\n-1\ta <s>\t-3\n"),
    ],
)
def test_files_as_saved_and_a_context_that_is_not_listed(tmp_path, text):
    (tmp_path / "m.arpa").write_bytes(text.encode())
    found = score(load_arpa(tmp_path / "m.arpa"), ["a b a"], end=True)["logprob"][0]
    assert found / LN10 == pytest.approx(-0.75 + (-0.125 - 2) - 0.0625 + (-0.125 - 1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "not an ARPA file"),
        ("\\end\\", "", "cut short"),
        ("1=4", "1=5", "line 12: expected 5 1-grams"),
        ("1=4", "1=3", "line 10: expected 3 1-grams"),
        ("1=4", "1=99999999999", "line 2: .*limits"),
        ("-2\tb", "-2\ta", "line 16: 'b' is not among"),
        ("-1\t</s>", "-1\ta", "line 9: .*twice"),
        ("-2\tb", "-2,5\tb", "line 10: expected a log10"),
        ("-2\tb", "2\tb", "line 10: expected a log10"),
        ("-2\tb", "-2\tb\tnan", "line 10: expected a log10"),
        ("a b a", "a b", "line 16: expected a log10"),
        pytest.param("a b a", "a" * 70_000, "line 16: .*bytes", id="long line"),
    ],
)
def test_bad_files(tmp_path, old, new, message):
    (tmp_path / "m.arpa").write_text(SMALL.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_arpa(tmp_path / "m.arpa")


@pytest.mark.parametrize("word", ["a b", "", "<s>", "a"])
def test_words_that_the_format_cannot_hold(tmp_path, word):
    with pytest.raises(InputError, match="cannot hold"):
        write_arpa(tmp_path / "m.arpa", estimate(Tokens.from_lists([[1, 2]]), 3, 2), ["", "a", word])


@pytest.mark.parametrize("order", [1, 3])
def test_a_run_and_its_export(tmp_path, order):
    texts = ["the cats sleep", "the cat sleeps", "a naïve cat"] * 3
    tokenizer = train_bpe(texts, 280, False)
    tokens, vocabulary = next(tokenize(tokenizer, texts)), tokenizer.get_vocab_size()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    np.save(tmp_path / "counts.npy", tokens.counts(vocabulary))
    save_ngram(tmp_path, estimate(tokens, vocabulary, order))
    model, encoding = load_ngram_run(tmp_path), tokenizer.encode("the naïve dogs sleep")
    own = score(model, ["the naïve dogs sleep"], end=True)
    assert np.isfinite(own["unigram_logprob"][0])

    export_arpa(tmp_path, tmp_path / "m.arpa")
    exported = score(load_arpa(tmp_path / "m.arpa"), [" ".join(encoding.tokens)], end=True)
    assert exported["logprob"][0] == pytest.approx(own["logprob"][0], abs=1e-4)

    ids, picked = (0, *encoding.ids), [0, *encoding.ids[:2]]
    each = [model.logprobs([(*ids[: end + 1], token) for token in picked]) for end in range(len(ids))]
    expected = [np.logaddexp.reduce([one[-1] for one in scored]) for scored in each]
    assert model.log_mass([ids], np.isin(np.arange(vocabulary), picked))[0] == pytest.approx(expected)
