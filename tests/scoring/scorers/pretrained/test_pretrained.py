import pytest
import torch
from tokenizers import normalizers, processors
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast
from transformers.models.gemma2.modeling_gemma2 import Gemma2PreTrainedModel

from rearing.corpus.tokenizer import train_bpe
from rearing.errors import InputError
from rearing.scoring.measures.surprisal import word_surprisals
from rearing.scoring.measures.variants import score_items
from rearing.scoring.scorers.pretrained.load import load_pretrained

SIZES = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "initializer_range": 1.0}
START, END, OTHER = 257, 258, 259


def save(folder, puts_first="", bos=None, rows=260, kind="gpt2", normalizer=None, **config):
    tokenizer = train_bpe(["a"], 257, False)
    tokenizer.add_special_tokens(["<s>", "</s>", "<x>"])
    tokenizer.normalizer = normalizer
    special = [("<s>", START), ("</s>", END), ("<x>", OTHER)]
    tokenizer.post_processor = processors.TemplateProcessing(f"{puts_first} $A </s>".strip(), None, special)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token=bos, eos_token="</s>").save_pretrained(
        folder
    )
    torch.manual_seed(0)
    settings = AutoConfig.for_model(kind, vocab_size=rows, **SIZES, **config)
    network = AutoModelForCausalLM.from_config(settings, attn_implementation="eager").eval()
    network.save_pretrained(folder)
    return network


@pytest.mark.parametrize(
    ("saved", "start"),
    [
        ({"puts_first": "</s>", "bos": "<s>", "bos_token_id": START}, (END,)),  # As XGLM.
        ({"puts_first": "<x> <s>"}, (OTHER, START)),
        ({"bos_token_id": OTHER}, (OTHER,)),  # As Qwen.
        ({"bos": "<s>", "bos_token_id": OTHER}, (OTHER,)),
        ({"bos": "<s>"}, (START,)),  # The config has only GPT-2's default.
        ({}, (END,)),
    ],
)
def test_the_start_is_what_the_tokenizer_puts_first_then_the_configs_then_the_end(tmp_path, saved, start):
    save(tmp_path, **saved)
    assert load_pretrained(str(tmp_path)).start == start


@pytest.mark.parametrize("saved", [{"bos": "<x>", "bos_token_id": 0}, {"puts_first": "<x>"}])
def test_a_start_token_past_the_networks_last_row_is_named(tmp_path, saved):
    save(tmp_path, rows=259, **saved)
    with pytest.raises(InputError, match="'<x>' has the id 259, but the network's last row is 258"):
        load_pretrained(str(tmp_path))


def test_a_word_past_the_last_row_is_refused_only_where_it_is_used(tmp_path, items):
    save(tmp_path)
    tokenizer = PreTrainedTokenizerFast.from_pretrained(tmp_path)
    tokenizer.add_tokens(["wug"])
    tokenizer.save_pretrained(tmp_path)
    model = load_pretrained(str(tmp_path))
    assert len(score_items(model, items("item,good,bad\n1,a,b\n"))) == 2
    with pytest.raises(InputError, match="'wug' has the id 260"):
        score_items(model, items("item,good,bad\n1,a,wug\n"))
    with pytest.raises(InputError, match="'wug' has the id 260"):
        word_surprisals(model, ["wug"])


@pytest.mark.parametrize("normalizer", [None, normalizers.Replace("\n", " ")])
def test_a_model_has_line_breaks_if_its_tokenizer_keeps_them(tmp_path, normalizer):
    save(tmp_path, normalizer=normalizer)
    assert load_pretrained(str(tmp_path)).line_breaks == (normalizer is None)


def test_a_soft_cap_is_kept_even_where_transformers_would_drop_it(tmp_path, monkeypatch):
    sizes = {"num_key_value_heads": 1, "intermediate_size": 8, "head_dim": 8, "query_pre_attn_scalar": 1}
    network = save(tmp_path, "<s>", kind="gemma2", attn_logit_softcapping=0.5, **sizes)
    monkeypatch.setattr(Gemma2PreTrainedModel, "_supports_sdpa", True)  # As in transformers 5.0.0.
    ids = (START, 5, 6, 7, 8)
    plain = network(torch.tensor([ids])).logits[0].log_softmax(-1)[range(4), ids[1:]]
    assert load_pretrained(str(tmp_path)).logprobs([ids])[0].tolist() == pytest.approx(
        plain.tolist(), abs=1e-4
    )
