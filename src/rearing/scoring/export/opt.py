"""A trained OPT as a Hugging Face folder, which gives our scores with each tool's default settings."""

import json
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, processors
from torch import Tensor
from transformers import OPTForCausalLM, PreTrainedTokenizerFast
from transformers.utils import logging

from rearing.corpus.tokenizer import BOUNDARY_TEXT
from rearing.models.saved import load_network
from rearing.scoring.scorers.neural import load_run
from rearing.tokens import BOUNDARY

_PAD_TEXT = "<|pad|>"
_UNUSED_BYTE = "\xff"  # The byte-level token for a byte that no UTF-8 text holds.
_NEVER = -1e4  # A logit whose probability is zero in float32.
_README = """\
# An OPT language model trained with Rearing

Both of these give the `logprob` of `rearing score`: the sum over the target's tokens, in nats.

```python
from minicons.scorer import IncrementalLMScorer

scorer = IncrementalLMScorer(folder)
by_minicons = scorer.conditional_score([prefix], [target], reduction=lambda x: x.sum().item())[0]
```

```python
from transformers import AutoModelForCausalLM, AutoTokenizer

tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder)
ids = tokenizer(prefix + " " + target, return_tensors="pt").input_ids
logprobs = model(ids).logits[0, :-1].log_softmax(-1).gather(1, ids[0, 1:, None])
by_transformers = logprobs[len(tokenizer(prefix).input_ids) - 1 :].sum().item()
```

- The tokenizer puts one `{boundary}` before a text, as in training. Add none yourself: in minicons, leave
  `bos_token` off. The same token ends an utterance, so `eos_token=True` there is `rearing score --end`.
- The tokenizer {case}. Part words by single spaces, with none at either end.
- The model has {limit} positions, the first token's included. No later ones were trained.
"""


def write_opt(run: Path, folder: Path) -> None:
    network: Any = load_network(run)
    model = load_run(run, network)
    config, weights = deepcopy(network.causal_lm.config), dict(network.causal_lm.state_dict())
    # Without its untrained positions, the model fails on a text that is too long, and gives no wrong score.
    name = "model.decoder.embed_positions.weight"
    weights[name] = weights[name][: len(weights[name]) - config.max_position_embeddings + model.max_length]
    config.max_position_embeddings = model.max_length

    # minicons leaves padding out when it counts a prefix's tokens, so padding must not be the start token.
    described = json.loads(model.tokenizer.to_str())
    vocabulary = described["model"]["vocab"]
    if described["model"]["type"] == "BPE":
        vocabulary[_PAD_TEXT] = vocabulary.pop(_UNUSED_BYTE)
    else:
        vocabulary[_PAD_TEXT] = config.vocab_size
        weights |= _with_impossible_token(weights)
        config.vocab_size, config.tie_word_embeddings = config.vocab_size + 1, False
    tokenizer = Tokenizer.from_str(json.dumps(described))
    tokenizer.post_processor = processors.TemplateProcessing(
        f"{BOUNDARY_TEXT} $A", f"{BOUNDARY_TEXT} $A {BOUNDARY_TEXT} $B", [(BOUNDARY_TEXT, BOUNDARY)]
    )

    logging.disable_progress_bar()
    exported = OPTForCausalLM(config)
    exported.load_state_dict(weights)
    exported.save_pretrained(folder)
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        bos_token=BOUNDARY_TEXT,
        eos_token=BOUNDARY_TEXT,
        pad_token=_PAD_TEXT,
        model_max_length=model.max_length,
    ).save_pretrained(folder)
    lowers = tokenizer.normalizer is not None and tokenizer.normalizer.normalize_str("A") == "a"
    case = "lower-cases a text" if lowers else "keeps letter case"
    readme = _README.format(boundary=BOUNDARY_TEXT, case=case, limit=model.max_length)
    (folder / "README.md").write_text(readme, encoding="utf-8")


def _with_impossible_token(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights that change when a last token is added, with probability zero and the other logits kept.

    The output layer has no bias to do that with. But a normalized state z sums to zero, so if the last norm
    gives z + 1, a row's sum acts as its bias. The norm's own scale and shift move into the rows.
    """
    norm, inputs = "model.decoder.final_layer_norm", "model.decoder.embed_tokens.weight"
    output, scale, shift = weights["lm_head.weight"], weights[f"{norm}.weight"], weights[f"{norm}.bias"]
    width, scaled = len(scale), output * scale
    rows = scaled - scaled.mean(1, keepdim=True) + (output @ shift)[:, None] / width
    return {
        "lm_head.weight": torch.cat([rows, torch.full((1, width), _NEVER / width)]),
        inputs: torch.cat([weights[inputs], torch.zeros(1, width)]),
        f"{norm}.weight": torch.ones(width),
        f"{norm}.bias": torch.ones(width),
    }
