from contextlib import contextmanager

import pytest
import torch
from pydantic import TypeAdapter

from rearing.models.architectures import Architecture
from rearing.models.kernels import suitability


@pytest.fixture(autouse=True)
def _seeded_on_one_thread():
    """With many threads the kernels would not be used, and so not be tested."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def network_settings():
    return lambda **keys: TypeAdapter(Architecture).validate_python(keys)


@pytest.fixture
def without_kernels(monkeypatch):
    @contextmanager
    def plain():
        with monkeypatch.context() as patch:
            patch.setattr(suitability, "MAX_THREADS", 0)
            yield

    return plain
