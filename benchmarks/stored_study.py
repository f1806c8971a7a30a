"""Writes tests/stored/format-N.tar.xz: tiny studies in today's stored format, for later releases to open.

Run it once for each new format, and never replace the archive of a released one.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from tiny_study import EVERY_KIND, write_pretrained, write_studies

from rearing.files import FORMAT
from rearing.inputs.presets import locate
from rearing.training.checkpoint import load_checkpoint

ARCHIVE = Path(__file__).parent.parent / "tests" / "stored" / f"format-{FORMAT}.tar.xz"
NETWORKS = [
    "models.opt={type: opt, layers: 1, width: 8, heads: 1, positions: 32, tuning: }",
    "models.rnn={type: rnn, layers: 1, width: 8, stack: superposition, stack_width: 2}",
    "models.lstm={type: lstm, layers: 1, width: 4, stack: nondeterministic, tuning: }",
    "models.transformer={type: transformer, layers: 2, width: 8, heads: 1, tuning: }",
]
UNFINISHED = """\
corpus: {text: text.txt, validation_words: 200, tokenizer: {vocabulary: 300}}
models:
  rnn: {type: rnn, width: 8, layers: 1}
training: {block_length: 16, batch_tokens: 256, epochs: 20}
seeds: [1]
"""


def command(study, out, settings=()):
    overrides = [part for setting in settings for part in ("--set", setting)]
    return [sys.executable, "-m", "rearing", "run", study, "--out", out, "--jobs", "1", *overrides]


def has_trained(out):
    for path in out.glob("work/*/checkpoint.safetensors"):
        # The run may replace the file while it is read, which would pass for damage.
        copy = out.with_suffix(".safetensors")
        copy.write_bytes(path.read_bytes())
        updates = load_checkpoint(copy).progress.updates
        copy.unlink()
        if updates:
            return True
    return False


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    if ARCHIVE.exists():
        sys.exit(f"{ARCHIVE} exists already.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_studies(folder)
        write_pretrained(folder)
        (folder / "unfinished.yaml").write_text(UNFINISHED)
        settings = [*EVERY_KIND, *NETWORKS, "seeds=[1]", "training.epochs=1"]
        subprocess.run(command("text.yaml", "text", settings), cwd=folder, check=True)
        shutil.copy(locate("grammar", "six-orders"), folder)  # So that no path of the checkout is stored.
        own = ["corpus.grammar=six-orders.yaml"]
        subprocess.run(command("languages.yaml", "languages", own), cwd=folder, check=True)
        saving = os.environ | {"REARING_CHECKPOINT_SECONDS": "0"}
        with subprocess.Popen(command("unfinished.yaml", "unfinished"), cwd=folder, env=saving) as running:
            while running.poll() is None and not has_trained(folder / "unfinished"):
                time.sleep(0.01)
            running.terminate()
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(folder, ".", filter=anonymous)


if __name__ == "__main__":
    main()
