"""Kills `rearing run` at seeded moments, and compares the results with those of an unbroken run.

    python benchmarks/kills.py [--kills 50] [--seed 0] [--aim KIND ...]

Each kill is aimed at one kind of step, or at the writing of the report. It comes a random time after such a
step has begun, and counts only if it left work unfinished. So the delays are seeded, but the instruction
that they hit is not. A study with phases is killed within its first and its later phases, and between two
(`--aim phases` does that alone). The exit status is 1 if any result differs, if a finished step is
lost or done again, or if any process is left behind.
"""

import argparse
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import chdir, suppress
from pathlib import Path

os.environ |= {"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "1", "REARING_CHECKPOINT_SECONDS": "0.02"}

import psutil
from tiny_study import EVERY_KIND, outcome, write_pretrained, write_studies

import rearing.study.api  # noqa: F401  Each command is forked from this process, to save their import.
from rearing.cli.main import main as rearing_command
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan
from rearing.study.engine.store import Store
from rearing.study.results.publish import STAGING

WAYS = ["kill -9 the command", "kill -9 its group", "Ctrl-C", "kill -9 the worker"]
PHASE_KILLS = 10


class Command:
    def __init__(self, arguments, out):
        self.out, self.started = out, time.time_ns()
        self.process = multiprocessing.get_context("fork").Process(target=self._run, args=[arguments])
        self.process.start()

    def _run(self, arguments):
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
        with Path("log.txt").open("w") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        sys.argv = ["rearing", "run", *arguments, "--out", str(self.out)]
        rearing_command()

    def begun(self):
        """The folders of the unfinished work that this command began."""
        found = []
        with suppress(FileNotFoundError):
            for work in list((self.out / "work").iterdir()):
                with suppress(FileNotFoundError, NotADirectoryError):
                    sign = work / ("results" if work.name == STAGING else "out")
                    found += [work] if sign.stat().st_mtime_ns >= self.started else []
        return found

    def watch(self):
        while self.process.is_alive():
            yield self.begun()
            time.sleep(0.001)
        if self.process.exitcode:
            sys.exit(f"A command that was not killed failed:\n{Path('log.txt').read_text()}")

    def kill(self, way, workers):
        if way == "kill -9 the command" or (way == "kill -9 the worker" and not workers):
            self.process.kill()
        elif way == "kill -9 the worker":
            workers[0].kill()
        else:
            os.killpg(self.process.pid, signal.SIGINT if way == "Ctrl-C" else signal.SIGKILL)


def kind_of(work):
    return "report" if work.name == STAGING else work.name.partition("-")[0]


def unbroken(arguments, out):
    """The shortest time that a step of each kind was seen to take. The first also loads libraries."""
    seen = {}
    for begun in Command(arguments, out).watch():
        for work in begun:
            seen[work] = (seen.get(work, [time.monotonic()])[0], time.monotonic())
    longest_first = sorted(seen.items(), key=lambda item: item[1][0] - item[1][1])
    return {kind_of(work): last - first for work, (first, last) in longest_first}


def kill_once(command, wanted, seconds, rng):
    """The way and the work that was left unfinished; or None if the study ended first."""
    children, workers = [], []
    for turn, begun in enumerate(command.watch()):
        if turn % 100 == 0 and not workers:  # Ahead of time, since this takes longer than some steps.
            with suppress(psutil.Error):
                children = psutil.Process(command.process.pid).children()
                workers = [child for child in children if "popen_loky" in " ".join(child.cmdline())]
        if not (aims := [work for work in begun if wanted(kind_of(work))]):
            continue
        work, kind = aims[0], kind_of(aims[0])
        # After a worker's death in any later step, the command would go on to finish the study.
        way = rng.choice(WAYS if kind in KINDS and KINDS[kind].preparation else WAYS[:-1])
        delay = rng.uniform(0, seconds.get(kind, 0))
        # A new worker starts a step by loading libraries, so many kills wait for a sign of real work.
        if kind in ("trial", "train") and rng.random() < 0.75:
            _wait_for_change(work / "checkpoint.safetensors", work)
        elif kind != "report" and rng.random() < 0.5:
            _wait_for_change(work / "out", work)
            delay = min(delay, 0.002)
        time.sleep(delay)
        command.kill(way, workers)
        command.process.join()
        _wait_for(children)
        if "Traceback" in (log := Path("log.txt").read_text()):
            sys.exit(f"{way} in {kind} gave a traceback:\n{log}")
        if not (unfinished := command.begun()) and kind in seconds:
            seconds[kind] /= 4  # The step was quicker than that.
        return way, unfinished
    return None


def _wait_for_change(path, work):
    def touched():
        with suppress(FileNotFoundError):
            return path.stat().st_mtime_ns
        return None

    before = touched()
    while work.exists() and touched() == before:
        time.sleep(0.001)


def _wait_for(children):
    deadline = time.monotonic() + 30
    for child in children:
        with suppress(psutil.NoSuchProcess):
            while child.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    sys.exit(f"A process was left behind: {child.cmdline()}")
                time.sleep(0.01)


def trial(name, arguments, kills, rng, kinds=None, each=1, then=("train",)):
    """Hits each kind `each` times, and the kinds in `then` for as long as there are too few kills.

    Returns the kinds that were hit, and whether there were enough kills and equal results.
    """

    def wanted(kind):
        return (kind in kinds and hit[kind] < each) or (kind in then and hit.total() < kills)

    seconds = unbroken(arguments, Path(f"{name}-unbroken"))
    expected = outcome(Path(f"{name}-unbroken"))
    kinds = kinds or {kind_of(step) for step in Path(f"{name}-unbroken/steps").iterdir()} | {"report"}
    hit, ways, traces, equal = Counter(), Counter(), Counter(), True
    for number in range(1, 5):  # A step of milliseconds can be missed, and then another folder is begun.
        out, before = Path(f"{name}-{number}"), hit.total()
        while killed := kill_once(Command(arguments, out), wanted, seconds, rng):
            for work in killed[1]:
                hit[kind_of(work)] += 1
                ways[killed[0]] += 1
                traces["a checkpoint"] += (work / "checkpoint.safetensors").exists()
                traces["some of its files"] += any(path.is_file() for path in work.glob("*/**/*"))
            traces["nothing unfinished (not counted)"] += not killed[1]
        found = outcome(out)
        differing = [file for file in expected | found if expected.get(file) != found.get(file)]
        verdict = f"DIFFERENT: {differing}" if differing else f"all {len(expected)} files are equal"
        print(f"{name} study, folder {number}: {hit.total() - before} kills; {verdict}", flush=True)
        equal, each = equal and not differing, 1
        if not any(map(wanted, kinds)):
            break
    for title, counts in {"in": hit, "by": ways, "that left": traces}.items():
        print(f"  kills {title}: " + ", ".join(f"{key} {value}" for key, value in counts.items()))
    return set(hit), equal and hit.total() >= kills


def phases_trial(kills, rng):
    """Kills a study with phases, in turn within a fit and just as a phase has finished."""
    unbroken(["phases.yaml"], Path("phases-unbroken"))
    expected, out, hit = outcome(Path("phases-unbroken")), Path("phases"), Counter()
    plan, store = Plan.load(Path("phases-unbroken")), Store(out)
    fits = {name: step for name, step in plan.steps.items() if step.kind == "train"}
    followed = {step.needs["previous"][0] for step in fits.values() if "previous" in step.needs}
    kept = {}

    def records():
        return {path: path.stat().st_mtime_ns for path in out.glob("steps/*/step.json")}

    def between(command):
        """Whether it was killed after a phase that another follows had finished."""
        results = store.results(plan)
        keys = {store.key(fits[name], results) for name in followed - results.keys()} - {None}
        for _ in command.watch() if keys else ():
            if any((out / "steps" / key).exists() for key in keys):
                command.kill(rng.choice(WAYS[:-1]), [])
                command.process.join()
                return True
        return False

    for turn in range(kills):
        command = Command(["phases.yaml"], out)
        if turn % 2 and between(command):
            hit["between phases"] += 1
        elif killed := kill_once(command, lambda kind: kind == "train", {"train": 0.02}, rng):
            results = store.results(plan)
            phase_of = {store.key(step, results): step.settings["phase"] for step in fits.values()}
            for work in killed[1]:
                if work.name in phase_of:
                    hit["in a first phase" if phase_of[work.name] == 1 else "in a later phase"] += 1
        kept = {**records(), **kept}
    list(Command(["phases.yaml"], out).watch())
    lost = len(kept.items() - records().items())
    found = outcome(out)
    differing = [file for file in expected | found if expected.get(file) != found.get(file)]
    verdict = f"DIFFERENT: {differing}" if differing else f"all {len(expected)} files are equal"
    print(f"phases study: {hit.total()} kills; {verdict}; {lost} finished steps were lost or done again")
    print("  kills " + ", ".join(f"{where} {count}" for where, count in hit.items()), flush=True)
    return not differing and not lost and len(hit) == 3


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--aim", nargs="+", metavar="KIND", help="only these kinds, in a smaller study")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_studies(Path())
        if options.aim == ["phases"]:
            return phases_trial(PHASE_KILLS, rng)
        if options.aim:
            return trial("text", ["text.yaml"], options.kills, rng, options.aim)[1]
        # In another process, since one that has used torch's threads must not be forked.
        writer = multiprocessing.get_context("fork").Process(target=write_pretrained, args=[Path()])
        writer.start()
        writer.join()
        larger = [f"--set={one}" for one in [*EVERY_KIND, "seeds=[1, 2, 3, 4, 5, 6]"]]
        hit, equal = trial("text", ["text.yaml", *larger], options.kills, rng, each=2)
        also, too = trial("language", ["languages.yaml"], 3, rng, ["language"], then=["language"])
        left = sorted(set(KINDS) - hit - also)
        lastly, as_well = trial("sources", ["sources.yaml"], 1, rng, left, then=[])
        phased = phases_trial(PHASE_KILLS, rng)
    print(f"Kinds of step that no kill hit: {', '.join(sorted(set(left) - lastly)) or 'none'}")
    return equal and too and as_well and phased


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
