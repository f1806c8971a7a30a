"""`rearing cancel`."""

from rearing.cli.study import Folder
from rearing.study.engine.cluster.queue import cancel_jobs
from rearing.study.engine.plan import Plan
from rearing.study.engine.status import locked


def cancel(folder: Folder) -> None:
    """Stop a study's jobs on the cluster. Finished steps and checkpoints are kept."""
    Plan.load(folder)
    with locked(folder):
        count = cancel_jobs(folder)
    print(
        f"Jobs cancelled: {count:,}. The same `rearing run` resumes." if count else "The study has no jobs."
    )
