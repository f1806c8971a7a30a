import numpy as np
import pytest
import torch

from rearing.corpus.tokenizer import tokenize, train_bpe, train_words
from rearing.inputs.references import InputFile, Resolved
from rearing.models.architectures import architecture
from rearing.models.ngram import estimate
from rearing.scoring.measures.decoding import decode
from rearing.scoring.measures.generation import Generation
from rearing.scoring.scorers.neural import network_model
from rearing.scoring.scorers.ngram import ngram_model

LINES = ["one says Does it swim", "two says doesn't it fly", "three says does it go on"] * 4
ITEMS = """\
item,prompt,target,linear
right,one says,does it swim,doesn't it swim
rival,two says,does it fly,doesn't it fly
start,three says,does it go,doesn't it go
"""


def ngram_of(tokenizer, lines=LINES):
    (text,) = tokenize(tokenizer, lines)
    return ngram_model(estimate(text, tokenizer.get_vocab_size(), 6), tokenizer)


def taken(model, tmp_path, items=ITEMS, **keys):
    (tmp_path / "items.csv").write_text(items)
    test = Generation(generate="items.csv", **keys)
    suite = test.read(
        Resolved(files={"generate": [InputFile(path=str(tmp_path / "items.csv"), checksum="")]})
    )
    tables = test.measure("t", model, suite)
    return tables, tables["items"].groupby("test")["correct"].agg(list).to_dict()


@pytest.mark.parametrize("tokenizer", [train_words([LINES], 50, True), train_bpe(LINES, 300, True)])
def test_an_output_is_judged_by_its_first_word_as_a_whole_and_against_each_rival(tokenizer, tmp_path):
    model = ngram_of(tokenizer)
    tables, correct = taken(model, tmp_path, rivals="linear")
    assert list(tables["generated"]["output"]) == ["does it swim", "doesn't it fly", "does it go on"]
    assert list(tables["generated"]["equals"]) == ["target", "linear", ""]
    assert correct == {
        "t:first": [1, 0, 1],
        "t:whole": [1, 0, 0],
        "t:linear:first": [0, 1, 0],
        "t:linear:whole": [0, 1, 0],
    }
    assert taken(model, tmp_path, end=False)[1] == {"t:first": [1, 0, 1], "t:whole": [1, 0, 1]}

    scores = tables["items"].set_index(["test", "item"])["score"]
    prompt, line = (tuple(tokenizer.encode(text).ids) for text in ("one says", "one says does it swim"))
    logprobs = model.logprobs([(0, *line, 0)])[0][len(prompt) :]
    assert scores["t:whole", "right"] == pytest.approx(logprobs.sum())
    assert scores["t:first", "right"] == pytest.approx(logprobs[0])


def test_the_token_for_unknown_words_is_no_answer(tmp_path):
    lines = [f"say word{number}" for number in range(9)]
    tables, correct = taken(
        ngram_of(train_words([lines], 3, False), lines), tmp_path, "prompt,target\nsay,wug\n"
    )
    assert list(tables["generated"]["output"]) == ["<unk>"] and correct == {"t:first": [0], "t:whole": [0]}


def test_decoding_in_batches_equals_taking_the_likeliest_token_for_each_prompt_alone():
    torch.manual_seed(0)
    rng, network = (
        np.random.default_rng(0),
        architecture({"type": "gpt", "layers": 1, "width": 8}).build(5).eval(),
    )
    for parameter in network.parameters():
        parameter.data.normal_(0, 1)
    model = network_model(network, train_words([["a b c"]], 5, False), 8)
    prompts = [(0, *rng.integers(1, 5, rng.integers(1, 7)).tolist()) for _ in range(40)]
    limits = rng.integers(1, 6, 40).tolist()
    outputs = decode(model, prompts, limits)
    for prompt, limit, output in zip(prompts, limits, outputs, strict=True):
        made = []
        while len(made) < limit and len(prompt) + len(made) <= 8 and 0 not in made:
            made.append(int(network.logits(torch.tensor([[*prompt, *made]]))[0, -1].argmax()))
        assert [*output.tokens, *[0] * output.ended] == made
    assert {output.ended for output in outputs} == {False, True}
