"""The memory and time that `rearing report` takes, as a study's tables of items grow.

    python benchmarks/report_memory.py [--items 20000] [--runs 10 100]

Each study reads made-up scores of pairs as if they were another program's, so nothing is trained. Its
tables `scores`, `items` and `long` have 4 rows between them for each run and item.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

COMMAND = [sys.executable, "-m", "rearing"]


def write_study(folder, items, runs):
    """Two conditions, each with half of the runs as its seeds."""
    rng = np.random.default_rng(0)
    ids = [f"item-{number}" for number in range(items)]
    pairs = pd.DataFrame({"item": ids, "good": "the cats sleep", "bad": "the cats sleeps"})
    pairs.assign(prefix="I think that " + pairs["item"]).to_csv(folder / "items.csv", index=False)
    files = []
    for condition in ("original", "removed"):
        tables = {seed: f"{condition}-{seed}.csv" for seed in range(1, runs // 2 + 1)}
        for name in tables.values():
            scores = {"item": ids, "good": -rng.gamma(20, size=items), "bad": -rng.gamma(22, size=items)}
            pd.DataFrame(scores).to_csv(folder / name, index=False)
        files.append({"test": "pairs", "condition": condition, "tables": tables})
    study = {
        "models": {"theirs": {"type": "scores", "values": "sum", "base": "e", "files": files}},
        "tests": {"pairs": {"items": "items.csv"}},
        "contrasts": [["removed", "original"]],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))


def measure(items, runs):
    """The report's peak memory in megabytes, and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        write_study(Path(folder), items, runs)
        subprocess.run(
            [*COMMAND, "run", "study.yaml", "--out", "out"], cwd=folder, check=True, capture_output=True
        )
        start = time.perf_counter()
        report = subprocess.Popen([*COMMAND, "report", "out"], cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(report.pid, 0)
        assert status == 0, "the report failed"
        in_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return in_bytes / 1e6, time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, default=20_000)
    parser.add_argument("--runs", type=int, nargs=2, default=[10, 100])
    asked = parser.parse_args()
    print("| runs | items | peak MB | seconds |\n|--:|--:|--:|--:|")
    peaks = []
    for runs in asked.runs:
        megabytes, seconds = measure(asked.items, runs)
        peaks.append(megabytes)
        print(f"| {runs:,} | {asked.items:,} | {megabytes:,.0f} | {seconds:.1f} |", flush=True)
    more_rows = (asked.runs[1] - asked.runs[0]) * asked.items
    print(f"\nEach further run and item takes {(peaks[1] - peaks[0]) * 1e6 / more_rows:,.0f} bytes.")


if __name__ == "__main__":
    main()
