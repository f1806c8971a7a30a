import pytest

from rearing.scoring.items import read_items
from rearing.scoring.settings import Items


@pytest.fixture
def items(tmp_path):
    def read(text, **settings):
        (tmp_path / "items.csv").write_text(text, encoding="utf-8")
        return read_items(Items(items="items.csv", **settings), tmp_path.joinpath)

    return read
