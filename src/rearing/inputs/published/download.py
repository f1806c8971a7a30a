"""Fetching and checking the published data sets of `presets/datasets.yaml`."""

import hashlib
import json
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from pydantic import RootModel

from rearing.errors import InputError, choices
from rearing.files import checksum, is_empty_folder, is_litter, read_json, replacing, write_json
from rearing.inputs.published.datasets import present
from rearing.inputs.text import ARCHIVE_ERRORS, open_file
from rearing.inputs.yamlfile import Strict, read_yaml

CATALOGUE = Path(__file__).parents[2] / "presets" / "datasets.yaml"
RECORD = "checksums.json"
MAX_UNPACKED_BYTES = 20_000_000_000
_NAMED_AT_MOST = 6
_MOVE_IT = "Move it away, or choose another folder with --to."


class File(Strict):
    """One file of a data set."""

    path: str | None = None  # After the data set's address. By default the file's own name.
    sha256: str | None = None  # Without one, that of the first copy is recorded.
    unpack: dict[str, str] = {}  # Of a zip archive: each folder to keep, and its place in the archive.


class Dataset(Strict):
    """An entry of the catalogue. `files` goes by the name that each has on this computer."""

    about: str
    terms: str
    address: str
    files: dict[str, File]

    def url(self, name: str) -> str:
        """The address of one of the files."""
        return self.address + quote(self.files[name].path or name)

    def complete(self, name: str, folder: Path) -> bool:
        """Whether the file, or all that it unpacks to, is in the folder. Nothing is checked."""
        parts = self.files[name].unpack
        return all(_files_in(folder / part) for part in parts) if parts else bool(present(folder / name))


def catalogue() -> dict[str, Dataset]:
    """The data sets that can be fetched, by name."""
    return read_yaml(CATALOGUE).validate(RootModel[dict[str, Dataset]]).root


def get_dataset(name: str, cache: Path, tell: Callable[[str], None] = lambda message: None) -> Path:
    """Checks what CACHE/NAME holds, downloads what it lacks, and returns that folder.

    `tell` is given each message about progress. Nothing that the folder already holds is replaced.
    """
    known = catalogue()
    if name not in known:
        raise InputError(f"there is no data set '{name}'. {choices(name, known)}")
    dataset, folder = known[name], cache / name
    folder.mkdir(parents=True, exist_ok=True)
    # Those that need no network come first, so that they are checked even if there is none.
    for file in sorted(dataset.files, key=lambda file: not dataset.complete(file, folder)):
        if dataset.files[file].unpack:
            _get_archive(dataset, file, folder, tell)
        elif found := present(folder / file):
            _check_in_place(found, file, dataset.files[file].sha256, folder, tell)
        else:
            _download(dataset, file, folder, tell)
    return folder


def _get_archive(dataset: Dataset, name: str, folder: Path, tell: Callable[[str], None]) -> None:
    archive, file = folder / name, dataset.files[name]
    if not dataset.complete(name, folder):
        _recorded(folder)  # So that a fault in the record is found before a long download.
        for part in file.unpack:
            _refuse_occupied(folder / part)
        by_hand = archive.exists()
        if by_hand:
            _check_in_place(archive, name, file.sha256, folder, tell)
        else:
            _download(dataset, name, folder, tell)
        _unpack(archive, file.unpack)
        if not by_hand:
            archive.unlink()
    for part in file.unpack:
        _check_folder(folder, part, tell)


def _refuse_occupied(place: Path) -> None:
    """Refuses to unpack a folder of the archive where something else of the user's is."""
    if place.is_dir() and (_files_in(place) or (is_empty_folder(place) and not place.is_symlink())):
        return
    if place.exists() or place.is_symlink():
        raise InputError(f"this is in the way of the data set's folder. {_MOVE_IT}", place)


def _check_folder(folder: Path, part: str, tell: Callable[[str], None]) -> None:
    """A file more or less changes a corpus as much as a changed file does."""
    recorded = {}
    for name, digest in _recorded(folder).items():
        if name.startswith(f"{part}/") and not is_litter(Path(name)):
            recorded[name] = digest
    found = _digests(folder, part)
    if not recorded:
        tell(f"No checksums are known for the files in {part}/. Those of this copy are recorded.")
        _record(folder, _recorded(folder) | found)
    elif changes := sorted({name for name, _ in recorded.items() ^ found.items()}):
        fix = f"Move the folder away and get it again, or delete {folder / RECORD} to accept it as it is."
        raise InputError(f"{changes[0]} has been changed, added or removed. {fix}", folder / part)


def _check_in_place(
    path: Path, name: str, known: str | None, folder: Path, tell: Callable[[str], None]
) -> None:
    digest = hashlib.sha256()
    try:
        # A compressed twin is checked by what it holds.
        with path.open("rb") if path == folder / name else open_file(path, "rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    except ARCHIVE_ERRORS:
        raise InputError("the archive is damaged or cut short. Delete it and get it again.", path) from None
    if fault := _checksum_fault(digest.hexdigest(), name, known, folder, tell):
        raise InputError(
            f"{fault} Move the file away and get it again, or put the right one in {folder}.", path
        )


def _checksum_fault(
    digest: str, name: str, known: str | None, folder: Path, tell: Callable[[str], None]
) -> str | None:
    expected = known or _recorded(folder).get(name)
    if expected is None:
        tell(f"No checksum is known for {name}. That of this copy is recorded.")
        _record(folder, _recorded(folder) | {name: digest})
    elif digest != expected:
        origin = "" if known else f" That is the first copy's: delete {folder / RECORD} to accept another."
        return f"its SHA-256 checksum is {digest}, and should be {expected}.{origin}"
    return None


def _download(dataset: Dataset, name: str, folder: Path, tell: Callable[[str], None]) -> None:
    import pooch

    url, path = dataset.url(name), folder / name
    if path.is_symlink():
        raise InputError(f"this link leads nowhere, and is in the way of a download. {_MOVE_IT}", path)
    tell(f"Downloading {url}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary, temporary.open("wb") as output:
        try:
            pooch.HTTPDownloader(chunk_size=1 << 20)(url, output, None)
        except OSError as error:  # Those of the network are among them.
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
            raise InputError(f"cannot download {url} ({cause}). {_by_hand(dataset, folder)}") from None
        output.close()
        if fault := _checksum_fault(checksum(temporary), name, dataset.files[name].sha256, folder, tell):
            raise InputError(f"{url} is not the expected file: {fault} {_by_hand(dataset, folder)}")


def _by_hand(dataset: Dataset, folder: Path) -> str:
    lines = [f"Put these in {folder} by hand, and run the command again to check them:"]
    missing = [name for name in dataset.files if not dataset.complete(name, folder)]
    for name in missing[:_NAMED_AT_MOST]:
        parts = ", ".join(dataset.files[name].unpack)
        instead = f" (or its folders {parts})" if parts else ""
        lines.append(f"  {name}{instead}, from {dataset.url(name)}")
    if len(missing) > _NAMED_AT_MOST:
        lines.append(f"  and {len(missing) - _NAMED_AT_MOST} more, which {CATALOGUE} lists")
    return "\n".join(lines)


def _unpack(archive: Path, parts: dict[str, str]) -> None:
    """Unpacks the folders that are missing, each whole or not at all, and records their files."""
    folder = archive.parent
    try:
        with (
            zipfile.ZipFile(archive) as opened,
            tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch,
        ):
            _refuse_unsafe(archive, opened.infolist())
            for part, inside in parts.items():
                if _files_in(folder / part):
                    continue
                members = [name for name in opened.namelist() if name.startswith(f"{inside}/")]
                opened.extractall(scratch, members)  # This writes plain files only, never links.
                if not _files_in(Path(scratch, inside)):
                    fix = f"Unpack it by hand, so that {folder} holds {', '.join(parts)}."
                    raise InputError(f"the archive has no files in {inside}/. {fix}", archive)
                _move_in(Path(scratch, inside), folder / part)
                _record_afresh(folder, part)
    except (zipfile.BadZipFile, NotImplementedError, *ARCHIVE_ERRORS):
        raise InputError(
            "the archive is damaged or cut short. Delete it and get it again.", archive
        ) from None


def _move_in(unpacked: Path, place: Path) -> None:
    """Renames a folder to `place`. If that exists, it holds only such files as `.gitkeep`, which are kept."""
    if place.exists():
        for litter in place.iterdir():
            litter.replace(unpacked / litter.name)
        place.rmdir()
    unpacked.rename(place)


def _record_afresh(folder: Path, part: str) -> None:
    digests = _digests(folder, part)
    for name, digest in _recorded(folder).items():
        if not name.startswith(f"{part}/"):
            digests[name] = digest
    _record(folder, digests)


def _refuse_unsafe(archive: Path, members: list[zipfile.ZipInfo]) -> None:
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise InputError(f"the archive unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes.", archive)
    for member in members:
        path = PurePosixPath(member.filename)
        if path.is_absolute() or ".." in path.parts:
            raise InputError(f"{member.filename!r} would unpack elsewhere. Delete the archive.", archive)


def _files_in(folder: Path) -> list[Path]:
    """Without hidden ones, and others that file managers leave."""
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file() and not is_litter(path))


def _digests(folder: Path, part: str) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): checksum(path) for path in _files_in(folder / part)}


def _recorded(folder: Path) -> dict[str, str]:
    """The checksums of the first copies, by file. A record is always read before it is written."""
    path = folder / RECORD
    if not path.exists() and not path.is_symlink():
        return {}
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
    except (ValueError, FileNotFoundError):
        record = None
    if not isinstance(record, dict) or set(record) != {"format", "sha256"}:
        raise InputError(f"this is not Rearing's record of checksums, or it is damaged. {_MOVE_IT}", path)
    return dict(read_json(path)["sha256"])


def _record(folder: Path, digests: dict[str, str]) -> None:
    write_json(folder / RECORD, {"sha256": digests})
