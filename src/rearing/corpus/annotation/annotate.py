"""Lines cut into words and annotated by a spaCy pipeline, which is loaded only for lines not in the cache."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from rearing.corpus.annotation.shards import Shards
from rearing.corpus.annotation.tagger_input import calm, spaced
from rearing.corpus.annotation.word_classes import ANNOTATIONS
from rearing.errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# Raise it when a line would be annotated or stored differently.
ANNOTATION_VERSION = 1

SHARD_CHARACTERS = 500_000  # Annotate about this much at a time.
_BATCH_CHARACTERS = 10_000
_WORTH_A_CREW = 200_000  # characters
_MAX_VOCABULARY = 300_000  # spaCy keeps every word that it has seen, so past this it is loaded afresh
_ENCODERS = ("tok2vec", "transformer", "curated_transformer")
_UNIVERSAL_POS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"

Item = TypeVar("Item")


class Annotated(NamedTuple):
    """The words of a line, as character offsets into it, and a column for each annotation made."""

    starts: list[int]
    ends: list[int]
    columns: list[list[str]]  # the first few of ANNOTATIONS
    heads: list[int]  # each word's head, itself for a root; empty unless the line was parsed


def pipeline_version(name: str) -> str:
    """What decides a pipeline's output, for cache keys. A pipeline in a folder is known by its content."""
    versions = f"spacy-{metadata.version('spacy')} annotation-{ANNOTATION_VERSION}"
    if name.startswith("blank:"):
        return f"{name} {versions}"
    folder, meta = _locate(name), _meta(name)
    version = f"{meta.get('lang')}_{meta.get('name')}-{meta.get('version')} {versions}"
    if _package(name):
        return version
    digest = hashlib.sha256()
    for file in sorted(file for file in folder.rglob("*") if file.is_file()):
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return f"{version} {digest.hexdigest()[:16]}"


def pipeline_labels(name: str) -> dict[str, list[str]]:
    """The values that an annotation can have, where the pipeline says."""
    labels = {} if name.startswith("blank:") else _meta(name).get("labels", {})
    known = {"tag": labels.get("tagger"), "dep": labels.get("parser"), "pos": _UNIVERSAL_POS.split()}
    return {annotation: values for annotation, values in known.items() if values}


def pipeline_language(name: str) -> str:
    """The code of the pipeline's language, as in en."""
    return name.removeprefix("blank:") if name.startswith("blank:") else str(_meta(name).get("lang"))


def _package(name: str) -> Path | None:
    spec = find_spec(name) if name.isidentifier() else None
    return Path(spec.origin).parent if spec and spec.origin else None


def _locate(name: str) -> Path:
    folder = _package(name) or Path(name)
    if not (folder / "meta.json").is_file():
        raise InputError(
            f"the spaCy pipeline '{name}' is not installed. Run `python -m spacy download {name}` "
            f"(conda-forge calls it spacy-model-{name}), or give the folder of a pipeline."
        )
    return folder


def _meta(name: str) -> dict[str, Any]:
    file = _locate(name) / "meta.json"
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot read the file ({error}). Install the pipeline again.", file) from None


def batches(items: Iterable[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Lists of items, each ended as soon as its sizes add up to `limit`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


class Crew(Protocol):
    """Processes among which long work can be shared."""

    def wait_for_turn(self) -> None: ...

    def pass_turn(self) -> None: ...

    def map(self, function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]: ...


class Annotator:
    """Annotates to one of three depths, each with its own cache: words alone, tags, or everything.

    A pipeline that lacks one of the `annotations` is refused. With `everything` it gives whatever it has.
    """

    def __init__(
        self,
        pipeline: str,
        annotations: frozenset[str],
        cache: Path | None = None,
        crew: Crew | None = None,
        everything: bool = False,
    ):
        self.pipeline, self._crew = pipeline, crew
        # The other annotations feed each other: in English, `pos` is set by rules that look at `dep`.
        self.made = tuple(annotations) if annotations <= {"tag"} and not everything else ANNOTATIONS
        self.lines_annotated = 0  # not counting those found in the cache
        self._needed = annotations
        key = hashlib.sha256(f"{pipeline_version(pipeline)} {self.made}".encode()).hexdigest()[:16]
        self._shards = None if cache is None else Shards(cache / key)
        self._nlp: Language | None = None

    def annotate(self, texts: list[str]) -> list[Annotated]:
        """The texts' annotations. Those that were not in the cache become one new shard of it."""
        distinct = list(dict.fromkeys(texts))
        known = self._shards.get(distinct) if self._shards else {}
        missing = [text for text in distinct if text not in known]
        crew = self._crew if self.made and sum(map(len, missing)) >= _WORTH_A_CREW else None
        if crew:
            crew.wait_for_turn()
            known.update(self._shards.get(missing) if self._shards else {})
            missing = [text for text in missing if text not in known]
            if not missing:
                crew.pass_turn()
        tasks = list(batches(missing, len, _BATCH_CHARACTERS))
        apart = partial(_run_apart, self.pipeline, self._needed, self.made == ANNOTATIONS)
        new: dict[str, Annotated] = {}
        for batch, annotated in zip(
            tasks, crew.map(apart, tasks) if crew else map(self._run, tasks), strict=True
        ):
            new.update(zip(batch, annotated, strict=True))
        if new and self._shards:
            self._shards.put(new)
        self.lines_annotated += len(new)
        return [new[text] if text in new else Annotated(*known[text]) for text in texts]

    def _run(self, texts: list[str]) -> Iterator[Annotated]:
        if self._nlp is None or len(self._nlp.vocab) > _MAX_VOCABULARY:
            self._nlp = _load(self.pipeline, self.made)
        calmed = [calm(text) for text in texts]
        for text, doc in zip(calmed, self._nlp.pipe(map(spaced, calmed), batch_size=len(texts)), strict=True):
            for annotation in self._needed - {"morph"}:
                if not doc.has_annotation(annotation.upper()):
                    raise InputError(
                        f"the pattern tests '{annotation}', which the pipeline '{self.pipeline}' does not "
                        "give. Name another pipeline, or test something else."
                    )
            starts, ends, end = [], [], 0
            for token in doc:
                # A pipeline may join words into one token, and their spacing may have been changed.
                for index, piece in enumerate(token.text.split() or [""]):
                    start = text.index(piece, end)
                    end = start + len(piece)
                    if index == 0:
                        starts.append(start)
                ends.append(end)
            columns = [_column(doc, annotation) for annotation in self.made]
            heads = [token.head.i for token in doc] if "dep" in self.made else []
            yield Annotated(starts, ends, columns, heads)


def _run_apart(pipeline: str, needed: frozenset[str], everything: bool, texts: list[str]) -> list[Annotated]:
    return list(_annotator_of_process(pipeline, needed, everything)._run(texts))


@lru_cache(4)
def _annotator_of_process(pipeline: str, needed: frozenset[str], everything: bool) -> Annotator:
    return Annotator(pipeline, needed, everything=everything)


def _column(doc: "Doc", annotation: str) -> list[str]:
    if annotation == "morph":
        return [str(token.morph) for token in doc]
    return [getattr(token, f"{annotation}_") for token in doc]


def _load(name: str, made: tuple[str, ...]) -> "Language":
    import spacy

    try:
        nlp = spacy.load(name)
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"spaCy cannot load the pipeline '{name}': {error}") from None
    metas = {pipe: nlp.get_pipe_meta(pipe) for pipe in nlp.pipe_names}
    taggers = [pipe for pipe, meta in metas.items() if "token.tag" in meta.assigns]
    for pipe, meta in metas.items():
        if not made:
            needed = False
        elif made == ("tag",) and taggers:
            needed = pipe in taggers or meta.factory in _ENCODERS
        else:
            needed = meta.factory != "ner"
        if not needed:
            nlp.disable_pipe(pipe)
    return nlp
