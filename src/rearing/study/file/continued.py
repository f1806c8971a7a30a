"""What a continued model starts from: runs of another study, or a Hugging Face model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tokenizers import Tokenizer

from rearing.corpus.tokenizer import load_tokenizer
from rearing.errors import InputError
from rearing.files import read_json
from rearing.inputs.keyed import Reference
from rearing.inputs.references import InputFile, Scope
from rearing.inputs.yamlfile import Strict
from rearing.models.architectures import Architecture, architecture
from rearing.scoring.scorers.load import A_RUN
from rearing.scoring.scorers.pretrained.revision import is_masked, pretrained_revision
from rearing.study.engine.keys import digest
from rearing.study.file.new_words import token_of, with_new_words
from rearing.tokens import BOUNDARY

if TYPE_CHECKING:
    from rearing.models.network import Network

_OF_A_RUN = ["model.json", "model.safetensors", "tokenizer.json", "run.json", "counts.npy"]


class Start(Strict):
    """Where a continued run's first weights are. A step's key has their `revision`, and never their path."""

    path: Reference
    revision: str  # A hash of the files, or a commit of the hub.
    pretrained: bool = False
    known: int  # How many token types the network has there.
    new_words: list[str] = []

    def tokenizer(self) -> Tokenizer:
        """Its own, with the new words."""
        if not self.pretrained:
            return with_new_words(load_tokenizer(Path(self.path) / "tokenizer.json"), self.new_words)
        from rearing.scoring.scorers.pretrained.continued import tokenizer_of

        return with_new_words(tokenizer_of(self.path), self.new_words)

    def network(self, settings: Architecture, tokenizer: Tokenizer, seed: int) -> "Network":
        """The network before any training here. `tokenizer` has the new words, whose rows are drawn."""
        from rearing.models.saved import load_network, weights
        from rearing.training.new_words import draw_embeddings, take_with_room

        if self.pretrained:
            from rearing.scoring.scorers.pretrained.continued import network_of

            earlier = weights(network_of(self.path, settings, self.revision))
        else:  # The plan has refused a run of a user's Python, unless the study allows it.
            earlier = weights(load_network(Path(self.path), run_code=True))
        network = settings.build(max(self.known, tokenizer.get_vocab_size()))
        take_with_room(network, earlier, self.known)
        if self.new_words:
            draw_embeddings(network, tokens_of(tokenizer, self.new_words), seed)
        return network


def tokens_of(tokenizer: Tokenizer, words: Sequence[str]) -> dict[str, int]:
    """Each new word's token."""
    tokens = {}
    for word in words:
        token = token_of(tokenizer, word)
        if token is None:
            raise InputError(f"the new word '{word}' has no token. Add it to the grammar's lexicon.")
        tokens[word] = token
    return tokens


@dataclass(frozen=True)
class Earlier:
    """The model that is continued, as the plan found it."""

    architecture: Architecture
    starts: dict[int, Start]  # By the study's seed.
    files: dict[int, list[str]]  # Likewise, those that must not change while the study runs.
    tokenizer: Tokenizer  # With the new words.
    boundary: int
    read_as: dict[str, Any]  # The `sequences` and `block_length` that a run was trained on. Else empty.
    wording: str  # As in "the run a/b/seed-1".

    @property
    def first(self) -> Start:
        """That of the study's first seed, for what all have in common."""
        return next(iter(self.starts.values()))

    @property
    def vocabulary(self) -> int:
        """How many token types the network has, with the new words."""
        return max(self.first.known, self.tokenizer.get_vocab_size())

    @property
    def longest_scored(self) -> int | None:
        """It is scored as it was before, whatever it is trained on here."""
        in_blocks = self.read_as.get("sequences") == "blocks"
        return self.architecture.longest_scored(self.read_as["block_length"] if in_blocks else None)


def read_earlier(scope: Scope, name: str, new_words: list[str], seeds: list[int], run_code: bool) -> Earlier:
    """Checks what `from` names. No weights are loaded."""
    source = scope.folder_or_name(name)
    folder = Path(source)
    is_run = (folder / "model.json").is_file()
    if is_run or (folder.is_dir() and any(folder.glob("seed-*/model.json"))):
        runs = {seed: folder if is_run else folder / f"seed-{seed}" for seed in seeds}
        return _of_runs(scope, name, runs, new_words, run_code)
    if (folder / "ngram.json").is_file():
        raise scope.error("an n-gram model cannot be continued. Name a network's run.", "from")
    if (folder.is_dir() and not (folder / "config.json").is_file()) or (
        not folder.is_dir() and "runs" in folder.parts
    ):
        raise scope.error(
            f"'{name}' is no finished run. Give one, {A_RUN}, or the folder of its seeds.", "from"
        )
    return _of_pretrained(scope, name, source, new_words, seeds)


def _of_runs(scope: Scope, name: str, runs: dict[int, Path], new_words: list[str], run_code: bool) -> Earlier:
    files = {seed: _record(scope, run, seed) for seed, run in runs.items()}
    first = next(iter(runs.values()))
    for run in runs.values():
        if any(
            (run / file).read_bytes() != (first / file).read_bytes()
            for file in ("model.json", "tokenizer.json")
        ):
            raise scope.error(
                f"{run} and {first} differ in their network or tokenizer. Name one run.", "from"
            )
    saved, record = read_json(first / "model.json"), read_json(first / "run.json")
    settings = architecture(saved["settings"]).sized_for(saved["vocabulary"])
    if settings.runs_user_code and not run_code:
        raise scope.error(
            "that run is built by Python code, which is stored in its model.json and would run on this "
            "machine. If you trust it, add `run_code: true`.",
            "from",
        )
    starts = {}
    for seed, run in runs.items():
        # Its run.json also holds a time, which would give an equal run another key.
        revision = digest([file.checksum for file in files[seed] if file.label != "run.json"])
        starts[seed] = Start(path=str(run), revision=revision, known=saved["vocabulary"], new_words=new_words)
    with scope.at("new_words"):
        tokenizer = next(iter(starts.values())).tokenizer()
    trained = record.get("read_as") or record["training"]
    if first == Path(scope.folder_or_name(name)):
        wording = f"the run {_shown(name)} (checksum {next(iter(starts.values())).revision[:12]})"
    else:
        wording = f"the run of the same seed in {_shown(name)}"
    return Earlier(
        architecture=settings,
        starts=starts,
        files={seed: [file.path for file in own] for seed, own in files.items()},
        tokenizer=tokenizer,
        boundary=saved["settings"].get("end", BOUNDARY),
        read_as={key: trained[key] for key in ("sequences", "block_length")}
        if trained["block_length"]
        else {},
        wording=wording,
    )


def _shown(name: str) -> str:
    """For the methods text: a name as it was typed, but of a whole path only the part from the study on."""
    parts = Path(name).parts
    if Path(name).is_absolute():
        parts = parts[-2 - parts[::-1].index("runs") :] if "runs" in parts[2:] else parts[-1:]
    return "/".join(parts)


def _record(scope: Scope, run: Path, seed: int) -> list[InputFile]:
    if not run.is_dir():
        raise scope.error(
            f"there is no run {run} for the seed {seed}. Change `seeds`, or name one run.", "from"
        )
    files = []
    for name in _OF_A_RUN:
        if (run / name).is_file():
            files.append(scope.record("from", run / name, label=name))
        elif name != "counts.npy":  # A run that was continued from a Hugging Face model has none.
            raise scope.error(f"the run {run} lacks its {name}. Run its study again.", "from")
    return files


def _of_pretrained(scope: Scope, name: str, source: str, new_words: list[str], seeds: list[int]) -> Earlier:
    with scope.at("from"):
        revision = pretrained_revision(source)
        if is_masked(source):
            raise InputError(
                f"'{name}' is a masked model, and only a causal one can be continued. Choose another."
            )
        from rearing.scoring.scorers.pretrained.continued import settings_of

        settings, known = settings_of(source)
    start = Start(path=source, revision=revision, pretrained=True, known=known, new_words=new_words)
    with scope.at("new_words"):
        tokenizer = start.tokenizer()
    return Earlier(
        architecture=settings,
        starts=dict.fromkeys(seeds, start),
        files={seed: [] for seed in seeds},
        tokenizer=tokenizer,
        boundary=settings.end,
        read_as={},
        wording=f"the pretrained model {_shown(name)} (revision {revision[:12]})",
    )
