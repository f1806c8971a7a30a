"""Writes tests/stored/format-N-pinned.tar.xz: finished studies whose cache keys later releases must find.

Their files are in benchmarks/pinned/. Between them they have every kind of step, edit, source and model. Run
it once for each new format, with the code of the release, and never replace the archive of a released one.
"""

import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from stored_study import anonymous, command
from tiny_study import write_pretrained, write_studies

from rearing.files import FORMAT
from rearing.inputs.presets import locate
from rearing.study.engine.kinds import KINDS

ARCHIVE = Path(__file__).parent.parent / "tests" / "stored" / f"format-{FORMAT}-pinned.tar.xz"
STUDIES = [
    "edits",
    "tokenizers",
    "grammar",
    "sources",
    "translations",
    "objectives",
    "continued",
    "switches",
    "generation",
    "first-phases",
]
ADJECTIVES, NUMERALS = ["good", "odd", "long", "calm", "dull"], ["two", "eight", "five"]


def phrases():
    rng, lines = random.Random(0), []
    for _ in range(1200):
        adjective, numeral = rng.choice(ADJECTIVES), rng.choice(NUMERALS)
        rest = rng.choices(
            [f"{adjective} {numeral} hours", f"{numeral} days", "it", f"{rng.randrange(999)} pounds"],
            [2, 1, 8, 8],
        )
        lines.append(f"{rng.choice(['We', 'You', 'They also'])} spent {rest[0]}{rng.choice('.....?')}")
    return "\n".join(lines)


def treebank():
    rng, blocks = random.Random(0), []
    for _ in range(200):
        rows = [
            (rng.choice(["We", "You", "They"]), 2, "nsubj"),
            (rng.choice(["spent", "lost", "won"]), 0, "root"),
            (str(rng.randrange(999)), 4, "nummod"),
            (rng.choice(["days", "pounds"]), 2, "obj"),
        ]
        lines = [
            f"{at}\t{word}\t{word}\tX\tX\t_\t{head}\t{relation}\t_\t_\n"
            for at, (word, head, relation) in enumerate(rows, 1)
        ]
        blocks.append("".join(lines))
    return "\n".join(blocks)


def write_inputs(folder):
    write_studies(folder)
    write_pretrained(folder)
    shutil.copytree(Path(__file__).parent / "pinned", folder, dirs_exist_ok=True)
    (folder / "phrases.txt").write_text(phrases())
    (folder / "trees.conllu").write_text(treebank())
    for grammar in ("six-orders", "relative-questions"):  # So that no path of the checkout is stored.
        shutil.copy(locate("grammar", grammar), folder)
    sources = folder / "sources.yaml"
    sources.write_text(sources.read_text().replace("six-orders", "six-orders.yaml"))


def main():
    if ARCHIVE.exists():
        sys.exit(f"{ARCHIVE} exists already.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        for study in STUDIES:
            subprocess.run(command(f"{study}.yaml", study), cwd=folder, check=True)
        if lacking := KINDS.keys() - {step.name.partition("-")[0] for step in folder.glob("*/steps/*")}:
            sys.exit(f"No study has a step of these kinds: {', '.join(sorted(lacking))}. Add one.")
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(folder, ".", filter=anonymous)


if __name__ == "__main__":
    main()
