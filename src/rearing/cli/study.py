"""The commands that work on a study: run, status and report, and the options that they share with `plan`."""

import gc
import shlex
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rearing.errors import StudyFailed
from rearing.study.engine.cluster.queue import study_jobs
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan
from rearing.study.engine.status import STATES, is_running, report_states, run_state, step_states
from rearing.study.engine.store import Store
from rearing.study.folder import stored_plan
from rearing.study.results.published import current_path

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_CELL = 80  # A table of sentences is printed as a list.


def _check_overrides(overrides: list[str] | None) -> list[str] | None:
    """Called as the option is read, so that `--set KEY VALUE` is not refused for its "extra argument"."""
    from rearing.study.file.load import parse_override

    keys = Counter(parse_override(text)[0] for text in overrides or [])
    for key, times in keys.items():
        if times > 1:
            print(f"warning: --set gives {key} more than once. The last value holds.", file=sys.stderr)
    return overrides


StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A study file, or a preset's name.")]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `rearing run` wrote.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The study's folder. By default rearing-out/NAME.")
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        callback=_check_overrides,
        help="Override a key, as in training.epochs=2.",
    ),
]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Worker processes, of one core each. By default all cores are used.")
]
Cluster = Annotated[
    Path | None, typer.Option(metavar="SITE.yaml", help="Submit the study to Slurm, as this site file says.")
]


def run(
    study: StudyName, out: Out = None, overrides: Set = None, jobs: Jobs = None, cluster: Cluster = None
) -> None:
    """Run a study to its report. The same command resumes."""
    with _stoppable():
        from rearing.study.api import run_study

        if cluster:
            _submit(study, out, overrides_of(overrides), jobs, cluster)
            return
        planned, store, tables = run_study(study, out, overrides_of(overrides), jobs)
    _print_results(planned, store, tables)
    if (tables["runs"]["status"] != "done").any():
        raise typer.Exit(1)


def _submit(study: str, out: Path | None, overrides: dict[str, Any], jobs: int | None, site: Path) -> None:
    from rearing.report.wording import count
    from rearing.study.api import submit_study

    store, sent = submit_study(study, out, overrides, jobs, site)
    if not sent.jobs and not sent.active:
        print(f"The study is finished.\nReport: {current_path(store.folder, 'report.html')}")
        return
    what = f"{count(sent.jobs, 'job')}, for {count(sent.steps, 'step')} and the report"
    print(f"Submitted {what if sent.jobs else 'nothing'}.")
    if sent.active:
        print(f"Queued or running already: {count(sent.active, 'job')}.")
    print(f"Follow it with: rearing status {shlex.quote(str(store.folder))}")


@contextmanager
def _stoppable() -> Iterator[None]:
    """SIGTERM is taken as Ctrl-C is."""

    def stop(number: int, _: object) -> None:
        raise KeyboardInterrupt(number)

    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    except KeyboardInterrupt as stopped:
        print("\nStopped. Finished steps are kept, and the same command resumes.", file=sys.stderr)
        raise typer.Exit(143 if stopped.args == (signal.SIGTERM,) else 130) from None
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def without_collecting() -> Iterator[None]:
    """Python's collector would go through a large plan again and again, and find no garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@without_collecting()
def status(folder: Folder) -> None:
    """Show a study's progress and its failures."""
    planned, store = stored_plan(folder), Store(folder)
    try:
        jobs = study_jobs(folder)
    except StudyFailed as error:
        print(f"warning: queued and running jobs are shown as pending. {error}", file=sys.stderr)
        jobs = []
    live = is_running(folder)
    states = step_states(planned, store, store.results(planned), live, jobs)
    groups = {
        "preparation": [states[name] for name, step in planned.steps.items() if KINDS[step.kind].preparation],
        "trials": [run_state(trial, states) for trial in planned.trials],
        "runs": [run_state(one, states) for one in planned.runs],
        "report": report_states(jobs, live),
    }
    columns = [state for state in STATES if jobs or state != "queued"]
    print(f"{planned.name}\n{'':12}" + "".join(f"{state:>9}" for state in columns))
    for name, group in groups.items():
        counts = Counter(state.state for state in group)
        if group:
            print(f"{name:12}" + "".join(f"{counts[state]:>9}" for state in columns))
    for state in dict.fromkeys(state for state in [*states.values(), *groups["report"]] if state.detail):
        print(f"{state.state}: {state.detail}" + (f"\n  details: {state.log}" if state.log else ""))


def report(folder: Folder) -> None:
    """Write the tables and figures again, from whatever has finished."""
    planned, store = stored_plan(folder), Store(folder)
    from rearing.study.api import report_study

    _print_results(planned, store, report_study(planned, store))


def overrides_of(overrides: list[str] | None) -> dict[str, Any]:
    """The values that `--set` gave, by their dotted keys."""
    from rearing.study.file.load import parse_override

    return dict(map(parse_override, overrides or []))


def _print_results(planned: Plan, store: Store, tables: "dict[str, pd.DataFrame]") -> None:
    from rearing.analysis.design import Design
    from rearing.report.summary import answer_paragraphs, summary

    design = Design(**planned.design)
    shown = summary(tables, design)
    if shown and design.questions:
        print("\nThese tables are exploratory. The answers to the study's questions follow them.")
    for title, table in shown:
        print(f"\n{title}")
        if len(table.columns) == 1 or table.map(len).max(axis=None) > _LONGEST_CELL:
            print("\n".join("- " + " ".join(row) for row in table.to_numpy()))
        else:
            print(table.to_string(index=False))
    runs = tables["runs"]
    if unfinished := int((runs["status"] != "done").sum()):
        print(f"\n{unfinished} of {len(runs)} runs are not finished, and are left out.", file=sys.stderr)
        for error in runs["error"][runs["status"] == "failed"].unique():
            print(f"failed: {error}", file=sys.stderr)
    print("\nAnswers\n\n" + "\n\n".join(answer_paragraphs(tables, design)))
    print(f"\nReport: {current_path(store.folder, 'report.html')}")
