import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def _require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("REARING_REQUIRE_DATA") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    _require(folder.is_dir(), "the reference data is not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def english_pipeline():
    _require(find_spec("en_core_web_sm"), "spaCy's en_core_web_sm is not installed; run `make setup`")
    return "en_core_web_sm"
