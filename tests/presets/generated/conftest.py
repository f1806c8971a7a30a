import pytest

import rearing
from rearing.report.blocks import Picture
from rearing.report.figures.canvas import Gallery


@pytest.fixture
def run_preset(done, tmp_path, monkeypatch):
    """Runs a preset in tmp_path/out, with one seed and no figures. Gives its tables and its report."""
    monkeypatch.setattr(Gallery, "add", lambda gallery, name, caption, *rest: Picture(name, caption, "", 0))
    monkeypatch.chdir(tmp_path)

    def run(preset, overrides):
        overrides = {"seeds": [1], "training.warmup": 0, "training.epochs": 1, **overrides}
        tables = rearing.run(preset, tmp_path / "out", overrides=overrides, jobs=1)
        assert set(tables["runs"]["status"]) == {"done"}
        return tables, (tmp_path / "out/report.html").read_text(encoding="utf-8")

    return run
