"""Which files a corpus is made of, and the format that each one's name gives it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from rearing.errors import InputError
from rearing.inputs.text import file_kind, unpacked_name

_FORMATS = {
    **dict.fromkeys([".txt", ".train", ".dev"], "text"),
    **dict.fromkeys([".conllu", ".conll"], "conllu"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".csv", ".tsv"], "table"),
    ".parquet": "parquet",
    ".cha": "chat",
}
_NOTICE = re.compile(r"(readme|licen[cs]e|requirements)\b.*\.txt", re.IGNORECASE)
_NAMES_SHOWN = 5


def format_of(file: Path) -> str:
    """One of text, conllu, json, parquet, table and chat. A name that says nothing gives text."""
    return _FORMATS.get(file_kind(file), "text")


def text_files(paths: Sequence[Path]) -> list[Path]:
    """The files to read, each once: those named, whatever their names, and the text files in folders."""
    if not paths:
        raise InputError("no text was given. Name a file or a folder.")
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError("there is no such file or folder. Check the path.", path)
        for file in _in_folder(path) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def is_treebank(files: Sequence[Path]) -> bool:
    """Whether the files, from `text_files`, are CoNLL-U. A mix is refused."""
    trees = [file for file in files if format_of(file) == "conllu"]
    others = [file for file in files if format_of(file) != "conllu"]
    if trees and others:
        raise InputError(
            f"{trees[0]} is CoNLL-U and {others[0]} is not. A treebank's annotations and a tagger's "
            "cannot be mixed, so name files of only one kind."
        )
    return bool(trees)


def passed_over(paths: Sequence[Path]) -> list[str]:
    """A sentence for each of these folders in which `text_files` leaves something unread, which it names.

    Hidden files and what a study wrote are not named, since the user did not put them there.
    """
    folders = [path for path in paths if path.is_dir()]
    read = {file.resolve() for file in text_files(paths)} if folders else set()
    sentences = []
    for folder in dict.fromkeys(folders):
        unread = defaultdict(list)
        for entry in _less_studies(_entries(folder)):
            if entry.is_dir() and entry.is_symlink():
                if not any(file.is_relative_to(entry.resolve()) for file in read):
                    unread["/"].append(f"{entry.relative_to(folder)}/ (a link to a folder)")
            elif not entry.is_dir() and entry.resolve() not in read:
                unread[file_kind(entry)].append(str(entry.relative_to(folder)))
        if unread:
            names = "; ".join(some_names(of_one_kind) for of_one_kind in unread.values())
            sentences.append(f"In {folder}, these are not read: {names}. To read one, name it too.")
    return sentences


def some_names(names: Sequence[str]) -> str:
    """The first few of the names, and how many more there are."""
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more like them" if more > 0 else "")


def _entries(folder: Path) -> list[Path]:
    """All that the folder and its subfolders hold, in order of name, but for what is hidden."""
    entries = []
    for entry in folder.rglob("*"):
        if not any(part.startswith(".") for part in entry.relative_to(folder).parts):
            entries.append(entry)
    return sorted(entries, key=lambda entry: entry.parts)


def _less_studies(entries: list[Path]) -> list[Path]:
    """The entries that are not within the folder of a study's results."""
    plans = [entry for entry in entries if entry.name == "plan.json"]
    studies = {plan.parent for plan in plans if plan.with_name("steps").is_dir()}
    return [entry for entry in entries if not studies or studies.isdisjoint(entry.parents)]


def _may_be_text(file: Path) -> bool:
    """A .json file that is not compressed is a data set's metadata, and a table with a key is an audit's."""
    is_audit_sheet = file.suffix.lower() == ".csv" and file.with_suffix(".key.json").exists()
    return file_kind(file) in _FORMATS and file.suffix.lower() != ".json" and not is_audit_sheet


def _rank(file: Path) -> int:
    """A folder gives only its files of the lowest rank. A table beside other text is usually about it."""
    if format_of(file) == "table":
        return 3
    if format_of(file) == "chat":
        return 2
    return 1 if file.suffix.lower() == ".bz2" else 0


def _in_folder(folder: Path) -> list[Path]:
    entries = [entry for entry in _entries(folder) if not entry.is_dir()]
    known = [file for file in entries if _may_be_text(file)]
    if not known:
        found = some_names([str(entry.relative_to(folder)) for entry in entries])
        raise InputError(
            f"the folder holds no text files{found and f', only {found}'}. Their names must end in .txt, "
            ".train, .dev, .conllu, .jsonl, .cha, .csv or .tsv, which .gz, .xz or .bz2 may follow, or in "
            ".parquet. Unpack any other archive.",
            folder,
        )
    # Neither a notice nor the copies that a study made may decide what kind of corpus this is.
    own = [file for file in _less_studies(entries) if _may_be_text(file)]
    not_notices = [file for file in own if not _NOTICE.fullmatch(file.name)]
    rank = min(map(_rank, not_notices or known))
    files = _less_notices_and_copies(
        [file for file in (own if rank and own else known) if _rank(file) == rank]
    )
    # Such as a saved concordance beside its text, or one data set in two formats.
    kinds = list({format_of(file): file.name for file in files if file.parent == folder}.values())
    if len(kinds) > 1:
        message = f"the folder mixes formats, as in {kinds[0]} and {kinds[1]}. Name the files to read."
        raise InputError(message, folder)
    return files


def _less_notices_and_copies(files: list[Path]) -> list[Path]:
    """Data sets come with notices, and treebanks with a plain copy of each file."""
    treebanks = {_less_endings(file) for file in files if format_of(file) == "conllu"}
    data_folders = {file.parent for file in files if format_of(file) != "text"}
    kept = []
    for file in files:
        is_notice = file.parent in data_folders and _NOTICE.fullmatch(file.name)
        if format_of(file) != "text" or not (is_notice or _less_endings(file) in treebanks):
            kept.append(file)
    return kept


def _less_endings(file: Path) -> Path:
    return file.with_name(unpacked_name(file)).with_suffix("")
