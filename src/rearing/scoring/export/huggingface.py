"""A trained network as a Hugging Face folder, which gives our scores with each tool's default settings."""

import json
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, normalizers, processors
from transformers import PreTrainedTokenizerFast
from transformers.utils import logging

from rearing.corpus.tokenizer import BOUNDARY_TEXT
from rearing.models.network import Exporter
from rearing.models.saved import load_network
from rearing.scoring.scorers.neural import load_run
from rearing.tokens import BOUNDARY

_PAD_TEXT = "<|pad|>"
_UNUSED_BYTE = "\xff"  # The byte-level token for a byte that no UTF-8 text holds.
_CONTINUED_README = """\
# A language model whose training was continued with Rearing

It is {description}. Load it as you would the model that it came from. `rearing score` reads one `{start}`
before a text.
"""
_README = """\
# A language model trained with Rearing

It is {description}.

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


def write_huggingface(run: Path, folder: Path, exporter: Exporter, description: str) -> None:
    """Writes a run's network, its tokenizer and a README. `description` is as in "an OPT with 2 layers"."""
    network = load_network(run)
    model = load_run(run, network)
    if model.tokenizer.token_to_id(BOUNDARY_TEXT) is None:
        _write_continued(network, model.tokenizer, folder, exporter, description)
        return
    assert model.max_length, "the networks that can be exported all have a limit"
    tokenizer = _with_padding_and_start(model.tokenizer)
    add_padding = tokenizer.token_to_id(_PAD_TEXT) == network.vocabulary

    logging.disable_progress_bar()
    exporter(network, model.max_length, add_padding).save_pretrained(folder)
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        bos_token=BOUNDARY_TEXT,
        eos_token=BOUNDARY_TEXT,
        pad_token=_PAD_TEXT,
        model_max_length=model.max_length,
    ).save_pretrained(folder)
    lowers = "a" in tokenizer.normalizer.normalize_str("A")
    case = "lower-cases a text" if lowers else "keeps letter case"
    readme = _README.format(
        description=description, boundary=BOUNDARY_TEXT, case=case, limit=model.max_length
    )
    (folder / "README.md").write_text(readme, encoding="utf-8")


def _write_continued(
    network: Any, tokenizer: Tokenizer, folder: Path, exporter: Exporter, description: str
) -> None:
    """A run that was continued from a Hugging Face model goes back as that came, with its new words."""
    logging.disable_progress_bar()
    exporter(network, network.max_length, False).save_pretrained(folder)
    start, end = tokenizer.id_to_token(network.start), tokenizer.id_to_token(network.boundary)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token=start, eos_token=end).save_pretrained(
        folder
    )
    readme = _CONTINUED_README.format(description=description, start=start)
    (folder / "README.md").write_text(readme, encoding="utf-8")


def _with_padding_and_start(own: Tokenizer) -> Tokenizer:
    """A copy that puts the boundary before a text, and has a token for padding.

    minicons leaves padding out when it counts a prefix's tokens, so padding must not be the start token.
    """
    described = json.loads(own.to_str())
    vocabulary = described["model"]["vocab"]
    if described["model"]["type"] == "BPE":
        vocabulary[_PAD_TEXT] = vocabulary.pop(_UNUSED_BYTE)
    else:
        vocabulary[_PAD_TEXT] = own.get_vocab_size()
    tokenizer = Tokenizer.from_str(json.dumps(described))
    # Rearing gives a tokenizer text in NFC, with no space before it. Other tools join an empty prefix to its
    # target by a space, to which a tokenizer with whole tokens would add a second.
    steps = [normalizers.NFC(), normalizers.Strip(left=True, right=False)]
    if tokenizer.normalizer is not None:
        steps.append(tokenizer.normalizer)
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.post_processor = processors.TemplateProcessing(
        f"{BOUNDARY_TEXT} $A", f"{BOUNDARY_TEXT} $A {BOUNDARY_TEXT} $B", [(BOUNDARY_TEXT, BOUNDARY)]
    )
    return tokenizer
