"""Reading a causal Hugging Face model that a study goes on training."""

import json
from typing import Any

from tokenizers import Tokenizer

from rearing.errors import InputError
from rearing.models.architectures.huggingface import HuggingFaceSettings
from rearing.models.networks.huggingface import HuggingFaceNetwork
from rearing.scoring.scorers.pretrained import load
from rearing.scoring.scorers.pretrained.revision import config_path, pretrained_revision
from rearing.scoring.scorers.pretrained.start_token import start_tokens
from rearing.scoring.scorers.unknown_words import past_last_row


def settings_of(name: str) -> tuple[HuggingFaceSettings, int]:
    """Its architecture, and how many rows its embeddings have. No weights are fetched."""
    from transformers import MODEL_FOR_CAUSAL_LM_MAPPING

    wrapper, config = load.fetch_settings(name)
    if type(config) not in MODEL_FOR_CAUSAL_LM_MAPPING or getattr(config, "is_encoder_decoder", False):
        raise InputError(f"'{name}' is no causal language model. Choose another model.")
    rows = config.get_text_config().vocab_size
    last, token = max(
        (token, text) for text, token in load.plain_tokenizer(name, wrapper).get_vocab().items()
    )
    if last >= rows:
        raise past_last_row(token, last, rows)
    start = start_tokens(name, wrapper, config.get_text_config(), rows)
    if len(start) > 1 or wrapper.eos_token_id is None:
        raise InputError(f"'{name}' does not start and end a text with one token each. Choose another model.")
    settings = HuggingFaceSettings(
        type="huggingface",
        config={
            key: value for key, value in json.loads(config_path(name).read_bytes()).items() if key[:1] != "_"
        },
        start=start[0],
        end=wrapper.eos_token_id,
        positions=load.max_length(config.get_text_config()),
    )
    return settings, rows


def tokenizer_of(name: str) -> Tokenizer:
    """The tokenizer by which it is scored."""
    return load.plain_tokenizer(name, load.fetch_settings(name)[0])


def network_of(name: str, settings: Any, revision: str) -> HuggingFaceNetwork:
    """With its weights, which must be those of the `revision` that was planned."""
    _, causal_lm = load.fetch(name)
    if pretrained_revision(name) != revision:
        raise InputError(f"'{name}' changed while the study ran. Run the same command again.")
    load.require_causal(name, causal_lm.eval(), settings.start)
    return HuggingFaceNetwork(settings, causal_lm)
