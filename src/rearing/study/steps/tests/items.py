"""Storing a test's items."""

from rearing.inputs.references import Resolved
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.suite import write_suite
from rearing.scoring.measures import MeasureInFile
from rearing.study.engine.worker import Job


class StoreItems(Strict):
    """Writes scored/, with only what scoring needs, and stimuli.parquet, with all the items' columns."""

    measure: MeasureInFile
    named: Resolved

    def run(self, job: Job) -> None:
        suite = self.measure.read(self.named)
        write_suite(job.out / "scored", suite)
        suite.stimuli.to_parquet(job.out / "stimuli.parquet", index=False)
