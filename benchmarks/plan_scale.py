"""How `rearing plan` and `rearing status` grow from 432 fits to 4,320.

    python benchmarks/plan_scale.py [--repeats 1]

The large study is the preset `typology`. The small one is the same with 8 of its 32 languages, 4 trials and
2 seeds. `status` is timed on an empty folder and on one in which every step has finished. Those steps are
stand-ins, each with five small files and a real record. Each time is the least over the repeats,
of which one takes about three minutes.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

from rearing.cli.study import overrides_of, status
from rearing.study.engine.store import Store
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

SMALL = [f"corpus.languages=[{', '.join(f'{code:05b}' for code in range(0, 32, 4))}]"]
SMALL += ["tuning.trials=4", "seeds=[1, 2]", "analysis="]


def fill(plan, store):
    results = {}
    with patch("os.fsync"):
        for name, step in plan.steps.items():
            key = store.key(step, results)
            out = store.begin(key)
            # Later steps take parts of this one, and have different keys only if those parts differ.
            for part in ["training", "a", "b", "c", "d"]:
                (out / part).mkdir()
                (out / part / "file").write_text(name)
            store.finish(key, step)
            results[name] = store.result(key)


def measure(overrides, folder, repeats):
    def seconds(function):
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            with redirect_stdout(io.StringIO()):
                function()
            times.append(time.perf_counter() - start)
        return min(times)

    def command(*arguments):
        whole = [sys.executable, "-m", "rearing", *arguments]
        return seconds(lambda: subprocess.run(whole, check=True, capture_output=True))

    planning = ["plan", "typology", "--out", folder, *(f"--set={one}" for one in overrides)]
    plan = make_plan(load_study("typology", overrides_of(overrides)))
    plan.save(folder)
    times = {
        "plan, nothing finished": command(*planning),
        "status, nothing finished": command("status", folder),
    }
    fill(plan, Store(folder))
    times |= {"plan, all finished": command(*planning), "status, all finished": command("status", folder)}
    times["  without Python's start"] = seconds(lambda: status(folder))
    times["making the plan alone"] = seconds(
        lambda: make_plan(load_study("typology", overrides_of(overrides)))
    )
    return len(plan.runs + plan.trials), times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=1)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        (few, small), (many, large) = measure(SMALL, Path(one), repeats), measure([], Path(other), repeats)
        print(f"{'seconds, for fits:':26}{few:>8,}{many:>8,}{'ratio':>8}")
        for name in small:
            print(
                f"{name:26}{small[name]:8.2f}{large[name]:8.2f}{large[name] / small[name]:8.1f}", flush=True
            )


if __name__ == "__main__":
    main()
