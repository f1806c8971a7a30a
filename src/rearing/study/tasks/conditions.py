"""Searching a corpus, editing it, and searching the result again."""

from collections.abc import Iterable
from itertools import accumulate, chain

import numpy as np
import pandas as pd

from rearing.corpus.construction import load_construction
from rearing.corpus.detect import Detector
from rearing.corpus.edit import Change, Editor
from rearing.corpus.sentences import read_sentences
from rearing.corpus.split import read_lines, write_lines
from rearing.corpus.tokenizer import load_tokenizer, tokenize
from rearing.errors import InputError
from rearing.study.tasks.stored import Texts, condition_texts, condition_tokens
from rearing.study.worker import Job
from rearing.tokens import read_tokens, write_tokens

_SPAN = ["utterance", "start", "end"]
_CHANGES = ["action", "reason", "utterance", "tokens", "text", "start", "end"]


def search(job: Job) -> None:
    (detector,) = _detectors(job).values()
    _matches(detector, read_lines(job.inputs["text"] / "train.txt")).to_parquet(job.out / "matches.parquet")


def edit(job: Job) -> None:
    """corpus/ is what models are trained on. changes.parquet has each line that went or came, and why."""
    edits, corpus = job.settings["edits"], job.out / "corpus"
    injected = [
        read_sentences(job.files(f"inject:{index}")[0], one["column"]) if "inject" in one else []
        for index, one in enumerate(edits)
    ]
    added = list(chain.from_iterable(injected))
    corpus.mkdir()
    write_lines(corpus / "added.txt", added)
    write_tokens(corpus / "added", tokenize(load_tokenizer(job.inputs["tokens"] / "tokenizer.json"), added))
    own = read_tokens(job.inputs["tokens"] / "train").lengths
    lengths = np.concatenate([own, read_tokens(corpus / "added").lengths])

    matches = {
        name: pd.read_parquet(path / "matches.parquet") for name, path in job.inputs_of("search").items()
    }
    for name, detector in _detectors(job).items() if added else ():
        among_added = _matches(detector, added)
        among_added["utterance"] += len(own)
        matches[name] = pd.concat([matches[name], among_added])
    neutral = np.arange(len(lengths)) < len(own)
    for found in matches.values():
        neutral[found["utterance"]] = False
    if twins := set(added):
        neutral[: len(own)] &= np.fromiter(
            (t not in twins for t in read_lines(job.inputs["text"] / "train.txt")), bool
        )

    editor = Editor(lengths, neutral, len(own), job.settings["seed"])
    firsts = accumulate(map(len, injected), initial=len(own))
    for one, sentences, first in zip(edits, injected, firsts, strict=False):
        if "inject" in one:
            editor.inject(first + np.arange(len(sentences)), one["times"], one["inject"])
        for name in one.get("remove", []):
            if not (matches[name]["utterance"] < first).any():
                raise InputError(
                    f"the pattern of '{name}' matches nothing in the training text. Try `rearing find`."
                )
            editor.remove(matches[name]["utterance"].to_numpy(), name)
    editor.refill()
    np.save(corpus / "order.npy", editor.order.astype("<u4"))
    texts = Texts(job.inputs["text"] / "train.txt", added)
    changes = [_describe(change, texts, lengths, matches) for change in editor.changes]
    (pd.concat(changes) if changes else pd.DataFrame(columns=_CHANGES)).to_parquet(
        job.out / "changes.parquet"
    )


def verify(job: Job) -> None:
    """Checks the corpus that models will get, and lists its instances by their place in the token stream.

    `gone` gives, for each removed construction, how many lines had been injected by then. Any later ones are
    there on purpose.
    """
    tokens = condition_tokens(job.inputs["tokens"], job.inputs["edit"])
    original = read_tokens(job.inputs["tokens"] / "train")
    if tokens.size != original.size:
        raise RuntimeError(f"the edited corpus has {tokens.size} tokens, and the original {original.size}.")
    texts, order = condition_texts(job.inputs["text"], job.inputs["edit"])
    tokenizer = load_tokenizer(job.inputs["tokens"] / "tokenizer.json")
    stored, gone, instances = len(original.lengths), job.settings["gone"], []
    for name, detector in _detectors(job).items():
        for row, matches in detector.find(texts.take(order)):
            text = texts[order[row]]
            if name in gone and order[row] < stored + gone[name]:
                raise InputError(f"'{name}' should be gone, but is still in: {text}")
            starts, ends = np.array(tokenizer.encode(text).offsets).T
            for match in matches:
                first, last = np.count_nonzero(ends <= match.start), np.count_nonzero(starts < match.end)
                instances.append((name, tokens.starts[row] + first, tokens.starts[row] + last))
    pd.DataFrame(instances, columns=["construction", "start", "end"]).to_parquet(
        job.out / "instances.parquet"
    )
    sizes = {"utterances": len(order), "tokens_original": original.size, "tokens_final": tokens.size}
    pd.DataFrame([sizes]).to_parquet(job.out / "sizes.parquet")


def _detectors(job: Job) -> dict[str, Detector]:
    constructions = map(load_construction, job.files("constructions"))
    cache = job.store.folder / "annotations"
    return {one.name: Detector(one, job.settings["pipeline"], cache) for one in constructions}


def _matches(detector: Detector, texts: Iterable[str]) -> pd.DataFrame:
    rows = [(index, match.start, match.end) for index, matches in detector.find(texts) for match in matches]
    return pd.DataFrame(rows, columns=_SPAN, dtype="int64")


def _describe(
    change: Change, texts: Texts, lengths: np.ndarray, matches: dict[str, pd.DataFrame]
) -> pd.DataFrame:
    lines = pd.DataFrame({"utterance": change.utterances, "tokens": lengths[change.utterances]})
    lines = lines.assign(action=change.action, reason=change.reason, text=list(texts.take(change.utterances)))
    spans = (
        matches[change.reason] if change.action == "removed" else pd.DataFrame(columns=_SPAN, dtype="int64")
    )
    described = lines.merge(spans.drop_duplicates("utterance"), "left", "utterance")
    return described[_CHANGES].astype({"start": "Int64", "end": "Int64", "text": str})
