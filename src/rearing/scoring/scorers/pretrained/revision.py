"""What identifies a pretrained model's weights, and its kind, found without loading or downloading them."""

import hashlib
import json
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import (
    GatedRepoError,
    HFValidationError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
)

from rearing.errors import InputError
from rearing.files import checksum

_CONFIG = "config.json"
_READ = {".json", ".model", ".safetensors", ".txt"}  # Settings, tokenizers and weights.
_CAUSES: dict[type[Exception], str] = {
    HFValidationError: "there is no such folder, and it is no Hugging Face name. Check the path",
    GatedRepoError: "it is gated. Ask for access on its Hugging Face page, then run `hf auth login`",
    RepositoryNotFoundError: "there is no such folder, and no such public model. Check the name",
    RemoteEntryNotFoundError: f"it has no {_CONFIG}. Choose a model that `transformers` loads",
    OSError: "there is no such folder, it is not in the Hugging Face cache, and the hub does not give it. "
    "Check the name and the connection, or give a folder",
}


def pretrained_revision(name: str) -> str:
    """A digest of a folder's files, or the commit of a hub model.

    The commit in the local cache is preferred, so that neither a newer upload nor a lack of network changes
    a study. `load_pretrained` loads this very commit.
    """
    if Path(name).exists():
        return _digest(Path(name))
    return _hub_config(name).parent.name


def is_masked(name: str) -> bool:
    """Whether the model's config names a masked language model. Loading names any fault in that file."""
    path = config_path(name)
    try:
        config = json.loads(path.read_bytes())
        classes = [] if config.get("is_decoder") else config.get("architectures") or []
        return any(kind.endswith("ForMaskedLM") or kind == "BertForPreTraining" for kind in classes)
    except (OSError, ValueError, AttributeError, TypeError):
        return False


def config_path(name: str) -> Path:
    """Where the model's config.json is. That of a hub model is fetched if it is not in the cache."""
    return Path(name) / _CONFIG if Path(name).exists() else _hub_config(name)


def _hub_config(name: str) -> Path:
    try:
        cached = try_to_load_from_cache(name, _CONFIG)
        # Fetching the one small file also records the commit in the cache.
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, _CONFIG))
    except tuple(_CAUSES) as error:
        cause = next(text for kind, text in _CAUSES.items() if isinstance(error, kind))
        raise InputError(f"cannot get the model '{name}': {cause}.") from None


def _digest(folder: Path) -> str:
    if not (folder / _CONFIG).is_file():
        raise InputError(f"this is no Hugging Face model: it has no {_CONFIG}. Check the path.", folder)
    files = sorted(path for path in folder.iterdir() if path.suffix in _READ and path.is_file())
    if not any(path.suffix == ".safetensors" for path in files):
        raise InputError("this model has no safetensors weights. Save it again in that format.", folder)
    return hashlib.sha256(repr([(path.name, checksum(path)) for path in files]).encode()).hexdigest()
