"""`rearing export` and `rearing surprisal`, on small runs with random weights."""

import io
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from minicons.scorer import IncrementalLMScorer
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from rearing.corpus.tokenizer import tokenize, train_bpe, whole_words
from rearing.files import write_json
from rearing.models.architectures import GptSettings, OptSettings, RecurrentSettings
from rearing.models.ngram import estimate, save_ngram
from rearing.models.saved import save_network

OPT = OptSettings(type="opt", width=8, heads=2, layers=1, positions=64)
GPT = GptSettings(type="gpt", width=8, heads=2, layers=2)
TEXT = "We spent five days ÿ"
PAIRS = [("We spent", "five days"), ("We spent", "ÿ days five days"), ("", "We spent"), ("", "days")]
ITEMS = "item,prefix,good,bad\n1,We spent,five days,ÿ days five days\n2,,We spent,days\n"


def with_unknown_words():
    words = ["<|boundary|>", "<unk>", "We", "five", "ÿ"]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\S+"), "removed", invert=True)
    return tokenizer


def with_a_space_prepended():
    tokenizer = train_bpe([TEXT] * 2, 270, False)
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend(" ")])
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    words = pre_tokenizers.Split(Regex(r" ?\S+"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, as_bytes])
    return tokenizer


TOKENIZERS = {
    "cased": train_bpe([TEXT] * 2, 270, False),
    "lower": train_bpe([TEXT] * 2, 270, True),
    "words": whole_words(TEXT.split()),
    "unknown": with_unknown_words(),
    "prepended": with_a_space_prepended(),
}


def make_run(folder, tokenizer=TOKENIZERS["cased"], settings=OPT):
    folder.mkdir()
    torch.manual_seed(0)
    size = tokenizer.get_vocab_size()
    network = settings.build(size)
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.5)
    save_network(folder, network, settings, size)
    tokenizer.save(str(folder / "tokenizer.json"))
    np.save(folder / "counts.npy", np.ones(size, int))
    write_json(folder / "run.json", {"training": {"sequences": "blocks", "block_length": 32}})
    (folder.parent / "items.csv").write_text(ITEMS, encoding="utf-8")
    return folder


def scores(cli, model, items, *options):
    status, out, err = cli("score", model, items, *options)
    assert status == 0, err
    return pd.read_csv(io.StringIO(out))["logprob"].tolist()


@pytest.mark.parametrize("kind", TOKENIZERS)
@pytest.mark.parametrize("settings", [OPT, GPT], ids=["opt", "gpt"])
def test_an_exported_network_gives_our_scores_in_other_tools(cli, tmp_path, kind, settings):
    run = make_run(tmp_path / "run", TOKENIZERS[kind], settings)
    out, items = tmp_path / "a/out", tmp_path / "items.csv"
    assert cli("export", run, out)[0] == 0
    ours = pytest.approx(scores(cli, run, items), abs=1e-4)
    assert scores(cli, out, items) == ours

    readme = (out / "README.md").read_text()
    assert ("lower-cases" in readme) == (kind == "lower")
    code = "".join(re.findall(r"```python(.*?)```", readme, re.DOTALL))
    results = [{"folder": str(out), "prefix": prefix, "target": target} for prefix, target in PAIRS]
    for names in results:
        exec(code, names)
    assert [names["by_minicons"] for names in results] == ours
    assert [names["by_transformers"] for names in results] == ours

    scorer, (prefixes, targets) = IncrementalLMScorer(str(out)), map(list, zip(*PAIRS, strict=True))
    padded = scorer.conditional_score(prefixes, targets, reduction=lambda x: x.sum().item(), eos_token=True)
    assert padded == pytest.approx(scores(cli, run, items, "--end"), abs=1e-4)
    assert scorer.tokenizer("y\u0308").input_ids == scorer.tokenizer("ÿ").input_ids
    assert scorer.model.config.max_position_embeddings == 32
    if settings is OPT:  # Rotary positions have no table to run out of.
        with pytest.raises(IndexError):
            scorer.model(torch.ones(1, 33, dtype=torch.long))


def test_an_ngram_run_and_its_arpa_file_score_alike_without_torch(cli, tmp_path):
    tokenizer, run, out = TOKENIZERS["cased"], tmp_path / "run", tmp_path / "out"
    tokens, size = next(tokenize(tokenizer, [TEXT, "five days", "We spent days"])), tokenizer.get_vocab_size()
    run.mkdir()
    save_ngram(run, estimate(tokens, size, 3))
    tokenizer.save(str(run / "tokenizer.json"))
    np.save(run / "counts.npy", tokens.counts(size))
    assert cli("export", run, out)[0] == 0
    texts, exported = ["We spent five days", "days 猫"], Tokenizer.from_file(str(out / "tokenizer.json"))
    for name, cells in {
        "text": texts,
        "tokens": [" ".join(exported.encode(t).tokens) for t in texts],
    }.items():
        (tmp_path / f"{name}.csv").write_text(f"item,good,bad\n1,{','.join(cells)}\n", encoding="utf-8")
    ours = scores(cli, run, tmp_path / "text.csv")
    assert scores(cli, out / "model.arpa", tmp_path / "tokens.csv") == pytest.approx(ours, abs=1e-4)

    script = "import sys; sys.modules['torch'] = None; from rearing.cli.main import main; main()"
    arguments = ["surprisal", run, tmp_path / "text.csv", "--column", "good", "--boundary-correction"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=True)
    assert list(pd.read_csv(io.BytesIO(done.stdout))["word"]) == texts[0].split()


def test_export_overwrites_nothing(cli, tmp_path):
    run, empty = make_run(tmp_path / "run"), tmp_path / "empty"
    empty.mkdir()
    assert cli("export", run, empty)[0] == 0
    before = {path: path.read_bytes() for path in empty.iterdir()}
    for taken in (empty, run, tmp_path / "items.csv"):
        status, _, err = cli("export", run, taken)
        assert (status, "not an empty folder" in err) == (2, True)
    assert before == {path: path.read_bytes() for path in empty.iterdir()}


@pytest.mark.parametrize("name", ["config.json", "README.md", "model.safetensors", "tokenizer.json"])
def test_export_takes_a_folder_of_litter_and_never_one_with_a_users_file(cli, tmp_path, name):
    run, out = make_run(tmp_path / "run"), tmp_path / "out"
    out.mkdir()
    own = {".gitkeep": "", ".DS_Store": "icons", name: "mine"}
    for file, text in own.items():
        (out / file).write_text(text)
    assert cli("export", run, out)[0] == 2
    assert {path.name: path.read_text() for path in out.iterdir()} == own
    (out / name).unlink()
    assert cli("export", run, out)[0] == 0
    assert (out / name).is_file()
    assert (out / ".DS_Store").read_text() == "icons"


def test_export_says_what_to_use_for_other_networks_and_leaves_nothing(cli, tmp_path):
    other = make_run(tmp_path / "lstm", settings=RecurrentSettings(type="lstm", width=8))
    damaged = make_run(tmp_path / "opt")
    (damaged / "model.safetensors").write_bytes(b"")
    for run, advice in {other: "rearing score", tmp_path: "not a trained run", damaged: "cut short"}.items():
        status, _, err = cli("export", run, tmp_path / "out")
        assert (status, advice in err) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["items.csv", "lstm", "opt"]


@pytest.mark.parametrize(("name", "magic"), [("plot.pdf", b"%PDF"), ("plot.PNG", b"\x89PNG")])
def test_surprisal_keeps_words_as_typed_and_plots_the_first_sentences(
    cli, tmp_path, monkeypatch, name, magic
):
    monkeypatch.setattr("rearing.report.figures.surprisal.MAX_SENTENCES", 2)
    words = ["$x_{1$", "<b>", "=1+1", "猫", "NA"]  # The first would stop matplotlib if it were read as maths.
    text = tmp_path / "sentences.txt"
    text.write_text(" ".join(words) + "\nWe\ndays\n", encoding="utf-8")
    run = make_run(tmp_path / "run")
    status, out, err = cli("surprisal", run, text, "--plot", tmp_path / name, "--boundary-correction")
    table = pd.read_csv(io.StringIO(out), keep_default_na=False)
    assert (status, list(table)) == (0, ["sentence", "position", "word", "surprisal_bits", "tokens"])
    assert list(table["word"]) == [*words, "We", "days"]
    assert list(table["sentence"]) == [1] * 5 + [2, 3]
    assert "the first 2 of 3 sentences" in err
    assert (tmp_path / name).read_bytes().startswith(magic)


@pytest.mark.parametrize(
    "options",
    [["--out", "s.txt"], ["--plot", "a.svg"], ["--out", "a.pdf", "--plot", "a.pdf"], ["--out", "no/a"]],
)
def test_surprisal_checks_its_outputs_first(cli, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.txt").write_text("We\n")
    status, _, err = cli("surprisal", ".", "s.txt", *options)
    assert status == 2 and err.startswith(f"error: {options[-1]}: ") and f"ive {options[-2]} " in err
    assert (tmp_path / "s.txt").read_text() == "We\n"
