import io

import pandas as pd
import pytest
import torch
from tokenizers import processors
from transformers import BertConfig, BertForMaskedLM, GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

from rearing.corpus.tokenizer import BOUNDARY_TEXT, train_bpe

VARIANTS = ["order_swap", "no_article", "no_modifier", "no_numeral"]


def test_gpt2_agrees_with_minicons_on_the_95_sound_items(cli, gpt2, shared_data, tmp_path):
    folder = shared_data / "aann"
    expected = pd.read_csv(folder / "scores/gpt2/gpt2_minicons_100_items.csv", index_col="idx")
    expected = expected.drop(
        pd.read_csv(folder / "stimuli/rated_items.csv").query("prefix_bug == 1")["idx"], errors="ignore"
    )
    names = {"construction": "good"} | {name: f"bad_{name}" for name in VARIANTS}
    stimuli = pd.read_csv(folder / "stimuli/aann_corruption.csv.gz", index_col="idx").loc[expected.index]
    stimuli.rename(columns=names).to_csv(tmp_path / "items.csv", index_label="item")

    status, _, _ = cli("score", gpt2, tmp_path / "items.csv", "--no-bos", "--out", tmp_path / "scores.csv")

    scores = pd.read_csv(tmp_path / "scores.csv", index_col=["variant", "item"])
    assert (status, len(expected), list(scores)) == (0, 95, ["logprob", "tokens"])
    for published, ours in names.items():
        means = (scores["logprob"] / scores["tokens"])[ours]
        assert means[expected.index].tolist() == pytest.approx(
            expected[f"{published}_score"].tolist(), abs=1e-3
        )


@pytest.fixture
def folder(tmp_path):
    """A Hugging Face tokenizer that adds its own BOS, and items."""
    tokenizer = train_bpe(["We spent five days"] * 2, 300, False)
    tokenizer.post_processor = processors.TemplateProcessing(
        f"{BOUNDARY_TEXT} $A", None, [(BOUNDARY_TEXT, 0)]
    )
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token=BOUNDARY_TEXT).save_pretrained(tmp_path)
    (tmp_path / "items.csv").write_text("item,prefix,good,bad\n1,We spent,five days,days five\n")
    torch.manual_seed(0)
    return tmp_path


def test_a_tokenizer_with_its_own_bos_gets_one(cli, folder):
    model = GPT2LMHeadModel(
        GPT2Config(vocab_size=300, n_embd=8, n_head=1, n_layer=1, initializer_range=1.0)
    ).eval()
    model.save_pretrained(folder)
    ids = PreTrainedTokenizerFast.from_pretrained(folder)("We spent five days", return_tensors="pt").input_ids
    assert ids.shape == (1, 5)
    plain = model(ids).logits[0].log_softmax(-1)[[2, 3], ids[0, 3:]].sum().item()
    status, out, err = cli("score", folder, folder / "items.csv")
    assert status == 0
    assert pd.read_csv(io.StringIO(out)).iloc[0].tolist() == [1, "good", pytest.approx(plain, abs=1e-4), 2]
    assert "chance 50.0%" in err


def test_pickled_weights_are_never_opened(cli, folder):
    model = GPT2LMHeadModel(GPT2Config(vocab_size=300, n_embd=8, n_head=1, n_layer=1))
    model.config.save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    status, _, err = cli("score", folder, folder / "items.csv")
    assert status == 2
    assert "safetensors" in err


def test_a_model_that_looks_ahead_is_refused_unless_it_can_be_asked_for_a_masked_word(cli, folder):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    BertForMaskedLM(BertConfig(vocab_size=300, initializer_range=1.0, **sizes)).save_pretrained(folder)
    status, _, err = cli("score", folder, folder / "items.csv")
    assert status == 2 and "no mask token" in err
    config = folder / "config.json"
    config.write_text(config.read_text().replace("BertForMaskedLM", "BertLMHeadModel"))
    status, _, err = cli("score", folder, folder / "items.csv")
    assert status == 2 and "looks at later words" in err


def test_the_items_are_never_overwritten(cli, folder):
    assert cli("score", folder, folder / "items.csv", "--out", folder / "items.csv")[0] == 2
    assert (folder / "items.csv").read_text().startswith("item,prefix")
