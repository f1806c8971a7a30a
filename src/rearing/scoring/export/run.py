"""A trained run, in the form that other tools load."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rearing.errors import InputError
from rearing.files import is_empty_folder
from rearing.scoring.scorers.load import A_RUN

_NGRAM_README = """\
# An n-gram model trained with Rearing

`model.arpa` holds log10 probabilities. Its words are the tokens of `tokenizer.json`, so tokenize first:

```python
import math

import kenlm
from tokenizers import Tokenizer

tokens = Tokenizer.from_file("tokenizer.json").encode("A sentence.").tokens
nats = kenlm.Model("model.arpa").score(" ".join(tokens), bos=True, eos=False) * math.log(10)
```

That is the `logprob` of `rearing score`, and with `eos=True` that of `rearing score --end`.
"""


def export_run(run: Path, folder: Path) -> list[str]:
    """Writes a network as a Hugging Face folder, or an n-gram model as an ARPA file. Gives the files' names.

    `folder` must be new or empty.
    """
    write = _write_ngram if (run / "ngram.json").is_file() else _network_writer(run)
    if (folder.exists() or folder.is_symlink()) and not is_empty_folder(folder):
        raise InputError("this exists and is not an empty folder. Give a new one.", folder)
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    # Written aside first, so that a failure leaves nothing that looks like a model.
    with TemporaryDirectory(dir=folder if folder.exists() else folder.parent, prefix=".export-") as aside:
        write(run, Path(aside))
        folder.mkdir(exist_ok=True)
        return [path.rename(folder / path.name).name for path in sorted(Path(aside).iterdir())]


def _network_writer(run: Path) -> Callable[[Path, Path], None]:
    """Refuses a run that cannot be exported, before anything is written or any code of its is run."""
    if not (run / "model.json").is_file():
        raise InputError(f"this is not a trained run. Give one, {A_RUN}.", run)
    from rearing.models.saved import load_architecture

    settings = load_architecture(run)
    if "causal" not in settings.objective.ways:
        raise InputError(
            "`transformers` has no class that predicts a masked token at the position before it, so a masked "
            "run cannot be exported. Give the run itself to `rearing score`.",
            run,
        )
    exporter = settings.exporter()
    if exporter is None:
        raise InputError(
            f"`transformers` has no class for this network (type: {settings.type}), so it cannot be "
            "exported. Give the run itself to `rearing score` or `rearing surprisal`, or in Python to "
            "rearing.scoring.scorers.load.load_model.",
            run,
        )
    from rearing.scoring.export.huggingface import write_huggingface

    return partial(write_huggingface, exporter=exporter, description=settings.describe())


def _write_ngram(run: Path, folder: Path) -> None:
    from rearing.scoring.scorers.ngram import export_arpa

    export_arpa(run, folder / "model.arpa")
    shutil.copyfile(run / "tokenizer.json", folder / "tokenizer.json")
    (folder / "README.md").write_text(_NGRAM_README, encoding="utf-8")
