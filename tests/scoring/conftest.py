import pytest

from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items


@pytest.fixture
def suite(tmp_path):
    def read(text, **settings):
        (tmp_path / "items.csv").write_text(text, encoding="utf-8")
        return read_test(Items(items="items.csv", **settings), tmp_path.joinpath)

    return read


@pytest.fixture
def items(suite):
    return lambda text, **settings: suite(text, **settings).items


@pytest.fixture
def read(tmp_path):
    def given(files, **settings):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return read_test(Items(items=list(files), **settings), tmp_path.joinpath)

    return given
