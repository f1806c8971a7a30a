"""What a Hugging Face model reads before a text."""

import logging
from typing import Any

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Ids
from rearing.scoring.scorers.unknown_words import past_last_row


def start_tokens(name: str, tokenizer: Any, config: Any, rows: int) -> Ids:
    """What the tokenizer itself puts first, or else the start token that is named, or else the end token.

    `tokenizer` and `config` are those of `transformers`, and `rows` is how many tokens the network has.
    """
    start, _ = put_around(tokenizer)
    if not start:
        named = _named_start(name, tokenizer, config, rows)
        start = (tokenizer.eos_token_id if named is None else named,)
    for token in start:
        if token is None:
            raise InputError(f"'{name}' has no token that starts or ends a text. Choose another model.")
        if token >= rows:
            raise past_last_row(tokenizer.convert_ids_to_tokens(token), token, rows)
    return start


def put_around(tokenizer: Any) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The tokens that it adds before and after a text. That is of its own tokens, which it surely knows."""
    text = tokenizer.decode(range(min(len(tokenizer), 2000)), skip_special_tokens=True)
    encoded = tokenizer(text, verbose=False)
    own = [place for place, part in enumerate(encoded.sequence_ids()) if part == 0]
    return tuple(encoded["input_ids"][: own[0]]), tuple(encoded["input_ids"][own[-1] + 1 :])


def _named_start(name: str, tokenizer: Any, config: Any, rows: int) -> int | None:
    """The config's start token, unless that is only its class's default, which nobody need have chosen."""
    own, configured = tokenizer.bos_token_id, getattr(config, "bos_token_id", None)
    if configured is None or configured == own or (own is not None and own >= rows):
        return own
    is_default = configured == type(config)().bos_token_id
    if is_default and (own is not None or configured not in tokenizer.added_tokens_decoder):
        return own
    if own is not None:
        logging.getLogger("rearing").warning(
            "%s: the config's start token is '%s', and the tokenizer's is '%s'. The config's is used.",
            *(name, tokenizer.convert_ids_to_tokens(configured), tokenizer.bos_token),
        )
    return configured
