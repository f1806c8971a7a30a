"""`rearing cancel`."""

from rearing.cli.study import Folder
from rearing.study.engine.cluster.queue import cancel_jobs
from rearing.study.engine.status import locked
from rearing.study.folder import stored_plan


def cancel(folder: Folder) -> None:
    """Stop a study's jobs on the cluster. Finished steps and checkpoints are kept."""
    stored_plan(folder)  # So that no lock is made in a folder that is not a study's.
    with locked(folder):
        count = cancel_jobs(folder)
    print(
        f"Jobs cancelled: {count:,}. The same `rearing run` resumes." if count else "The study has no jobs."
    )
