"""A new member of a family takes one new file and one line in its union, as docs/architecture.md says."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

import rearing

PAGE = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
STUDY = """\
corpus: {text: text.txt, validation_words: 20, tokenizer: {vocabulary: 300}}
conditions:
  original: []
  short: [{drop_longer: 3}]
models: {bi: {type: ngram, order: 2}}
"""


def test_the_manuals_new_edit_works_in_a_study(tmp_path):
    package = shutil.copytree(Path(rearing.__file__).parent, tmp_path / "src" / "rearing")
    (code,) = [
        block for block in re.findall(r"```python\n(.*?)```", PAGE, re.S) if "class DropLonger" in block
    ]
    (package / "corpus/edits/drop_longer.py").write_text(code)
    union = package / "corpus/edits/__init__.py"
    listed = "from rearing.corpus.edits.drop_longer import DropLonger\n\nEdit = DropLonger | "
    union.write_text(union.read_text().replace("\nEdit = ", listed))
    (tmp_path / "study.yaml").write_text(STUDY)
    (tmp_path / "text.txt").write_text("".join(f"{'so ' * (n % 5)}good {n}\n" for n in range(200)))

    command = [sys.executable, "-m", "rearing", "run", "study.yaml", "--out", "out", "--jobs", "1"]
    environment = {**os.environ, "PYTHONPATH": str(package.parent)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    removed = pd.read_csv(tmp_path / "out/results/changes.csv").query("action == 'removed'")
    assert len(removed) > 100 and removed["text"].str.split().str.len().min() == 4
    assert "utterances of over 3 words were removed" in (tmp_path / "out/methods.txt").read_text()
