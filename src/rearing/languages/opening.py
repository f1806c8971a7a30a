"""Opens weighted rules or a formal language, as `rearing grammar` is given them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rearing.errors import InputError
from rearing.inputs.presets import locate
from rearing.inputs.published.datasets import data_path, is_data
from rearing.inputs.text import read_text, user_path
from rearing.inputs.yamlfile import MAX_BYTES, Document, read_yaml
from rearing.languages.drawn import DrawnLanguage
from rearing.languages.formal import sampler as formal
from rearing.languages.weighted.reading.files import is_weighted, read_file
from rearing.languages.weighted.reading.load import make_grammar


@dataclass(frozen=True)
class Opened:
    """One language, and the sizes of its sets and pairs."""

    language: DrawnLanguage
    sizes: dict[str, int]
    notes: list[str]
    seed: int = 0  # That which its file gives.


def open_drawn(name: str, code: str | None, sizes: Mapping[str, int] = {}) -> Opened | None:
    """None for a categorial grammar. `sizes` override the file's, and with no `code` every switch is off."""
    if name in formal.LANGUAGES and not user_path(name).is_file():
        return _formal(Document(name, {"formal": name}), code, sizes)
    path = data_path(name) if is_data(name) else locate("grammar", name)
    if re.search(r"^\{? *formal *:", read_text(path, MAX_BYTES), re.MULTILINE):
        return _formal(read_yaml(path), code, sizes)
    return _weighted(path, code, sizes) if is_weighted(path) else None


def _formal(document: Document, code: str | None, sizes: Mapping[str, int]) -> Opened:
    if code is not None:
        raise InputError("a formal language has no switches. Remove --language.")
    settings = document.validate(formal.FormalSettings)
    if sizes:
        document.data["sentences"] = {**settings.sentences, **sizes}
        settings = document.validate(formal.FormalSettings)
    return Opened(formal.Sampler(settings), settings.sizes, [], settings.seed)


def _weighted(path: Path, code: str | None, sizes: Mapping[str, int]) -> Opened:
    from rearing.languages.weighted.language import Language
    from rearing.languages.weighted.sampling.sampler import Sampler

    grammar = make_grammar(read_file(path), sentences=sizes)
    sampler = Sampler(Language(grammar, grammar.codes[0] if code is None else code))
    notes = [*grammar.notes, *sampler.check()]
    if code is None and grammar.switches:
        notes.append(
            f"This is language {grammar.codes[0]}, with the rules as they are written. For another, give "
            f"--language, whose digits set these switches: {', '.join(grammar.switches)}."
        )
    return Opened(sampler, grammar.sizes, notes)
