import numpy as np
import pandas as pd
import pytest

from rearing.study.results import spool
from rearing.study.results.spool import Spool


def parts(seed):
    """As runs give them: with columns that only some have, and numbers that are whole in only some."""
    rng = np.random.default_rng(seed)
    for number in range(12):
        size = rng.integers(0, 6)
        part = pd.DataFrame({"item": rng.choice(["007", "NA", "", 'a,"b"\n日本'], size)})
        part["seed"] = pd.array([number if rng.random() < 0.5 else None] * size, "Int64")
        part["correct"] = rng.integers(0, 2, size).astype("int8" if rng.random() < 0.8 else float)
        yield part.assign(mean=rng.random(size), reason="x") if rng.random() < 0.3 else part


@pytest.mark.parametrize("batch_rows", [1, 7, 1000])
@pytest.mark.parametrize("seed", range(4))
def test_a_spooled_table_is_the_one_that_memory_would_hold(tmp_path, monkeypatch, batch_rows, seed):
    monkeypatch.setattr(spool, "BATCH_ROWS", batch_rows)
    table = Spool(tmp_path / "spool")
    for part in parts(seed):
        table.add(part)
    assert (tmp_path / "spool").exists() == (batch_rows < 1000)
    plain = pd.concat([part for part in parts(seed) if len(part)], ignore_index=True)
    pd.testing.assert_frame_equal(table.whole(), plain)
    table.write_csv(tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes() == plain.to_csv(index=False).encode()
    compact = table.compact(["item", "seed", "absent"])
    assert compact["item"].dtype == "category"
    pd.testing.assert_frame_equal(compact.astype({"item": str}), plain[["item", "seed"]])
