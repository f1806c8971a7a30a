"""Telling which published files were edited, in a folder that has no list of their checksums.

That is a folder of format 1, whose manifest only names the files. Two things give an edit away. The page
holds the methods text as it was written. And each file was written before the manifest, so a later date is
an edit's, as long as the folder has kept its dates.
"""

import html
import logging
import re
from pathlib import Path
from typing import Any

from rearing.files import checksum, read_json
from rearing.study.engine.own_files import OUTDATED, move_to_outdated

_PUBLISHED = re.compile(r"report\.html|methods\.txt|(results|figures|tables)/[\w+-]+\.(csv|pdf|tex)")
_METHODS_ON_PAGE = re.compile(r'<section id="methods">(.*?)</section>', re.DOTALL)
EDITED = "unknown"  # In place of the checksum that an edited file first had.


def checksums_from_manifest(folder: Path, fresh: dict[str, str]) -> dict[str, str]:
    """The checksum that each published file had when it was written, by name, as far as can be told.

    Files of which nothing can be told move to outdated/, unless they equal the `fresh` ones to come.
    """
    try:
        manifest = read_json(folder / "manifest.json")
    except (OSError, ValueError):
        return {}
    if not manifest.keys() >= {"files", "steps", "inputs"}:
        return {}
    names = [name for name in manifest["files"] if _PUBLISHED.fullmatch(name) and (folder / name).is_file()]
    dated = _has_its_dates(folder, manifest, names)
    published_at = _date(folder / "manifest.json")
    paragraphs = _methods_on_page(folder)

    written = {"manifest.json": checksum(folder / "manifest.json")}
    in_doubt = []
    for name in names:
        path = folder / name
        if name == "methods.txt" and paragraphs:
            unedited = path.read_bytes() == ("\n\n".join(paragraphs) + "\n").encode()
        elif name == "methods.txt" or dated:
            unedited = dated and _date(path) <= published_at
        elif checksum(path) == fresh.get(name):
            unedited = True
        else:
            in_doubt.append(path)
            continue
        written[name] = checksum(path) if unedited else EDITED

    for path in in_doubt:
        move_to_outdated(path, folder)
    if in_doubt:
        logging.getLogger("rearing").warning(
            "This folder has lost its files' dates, so Rearing cannot tell whether you edited its earlier "
            "tables, figures and page. They are kept in %s. Delete that if you did not.",
            folder / OUTDATED,
        )
    return written


def _has_its_dates(folder: Path, manifest: dict[str, Any], names: list[str]) -> bool:
    """The steps came first, then the tables, then the manifest, and then the tables moved into results/.

    A copy that drops the dates takes one folder after another, and so does not give that order.
    """
    tables = [_date(folder / name) for name in names if name.startswith("results/")]
    records = [folder / "steps" / key / "step.json" for key in manifest["steps"].values()]
    steps = [_date(record) for record in records if record.is_file()]
    if not tables or not steps:
        return False
    return min(steps) <= min(tables) < _date(folder / "manifest.json") <= _date(folder / "results")


def _methods_on_page(folder: Path) -> list[str]:
    try:
        section = _METHODS_ON_PAGE.search((folder / "report.html").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return []
    paragraphs = re.findall(r"<p>(.*?)</p>", section[1], re.DOTALL) if section else []
    return [html.unescape(paragraph) for paragraph in paragraphs]


def _date(path: Path) -> int:
    return path.stat().st_mtime_ns
