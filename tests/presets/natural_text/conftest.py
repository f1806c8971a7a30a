import lzma
from functools import cache
from itertools import islice

import pytest

import rearing
from rearing.report.blocks import Picture
from rearing.report.figures.canvas import Gallery

TINY = {
    "seeds": [1],
    "training.warmup": 0,
    "models.gpt": {"type": "gpt", "layers": 1, "width": 8},
    "corpus.tokenizer.vocabulary": 500,
    "corpus.validation_words": 300,
}


@pytest.fixture
def excerpt(shared_data, tmp_path):
    """A file with some short lines of one of the reference texts."""

    def write(name, count):
        with lzma.open(shared_data / f"english/{name}.txt.xz") as lines:
            short = (line for line in lines if len(line) < 120)
            (tmp_path / f"{name}.txt").write_bytes(b"".join(islice(short, count)))
        return tmp_path / f"{name}.txt"

    return write


@pytest.fixture
def one_pipeline(english_pipeline, monkeypatch):
    """Every construction here needs the whole parse, so all can share a pipeline that is loaded once."""
    import spacy

    monkeypatch.setattr(spacy, "load", cache(spacy.load))


@pytest.fixture
def shrunk(done, shared_data, tmp_path, monkeypatch):
    """Runs a preset with a tiny model in tmp_path/out, and gives its tables."""
    monkeypatch.setenv("REARING_DATA", str(shared_data))
    monkeypatch.chdir(tmp_path)

    def run(preset, overrides, figure):
        """Drawing takes longer than these studies do, so only one figure is drawn."""
        draw = Gallery.add

        def add(gallery, name, caption, *rest):
            return draw(gallery, name, caption, *rest) if name == figure else Picture(name, caption, "", 0)

        monkeypatch.setattr(Gallery, "add", add)
        tables = rearing.run(preset, tmp_path / "out", overrides=TINY | overrides, jobs=1)
        assert set(tables["runs"]["status"]) == {"done"} and tables["answers"]["estimate"].notna().all()
        assert (tmp_path / f"out/figures/{figure}.pdf").is_file()
        return tables

    return run
