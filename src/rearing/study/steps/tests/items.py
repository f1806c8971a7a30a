"""Storing a test's items."""

from rearing.errors import InputError
from rearing.files import file_name
from rearing.inputs.references import InputFile, Resolved
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.suite import write_suite
from rearing.scoring.measures import MeasureInFile
from rearing.study.engine.worker import Job


class StoreItems(Strict):
    """Writes scored/, with only what scoring needs, and stimuli.parquet, with all the items' columns.

    Where a source has `made` the items, it needs that source's text.
    """

    measure: MeasureInFile
    named: Resolved

    def run(self, job: Job) -> None:
        files = dict(self.named.files)
        for key, name in self.named.made.items():
            path = job.inputs["made"] / f"{file_name(name)}.csv"
            if not path.is_file():
                raise InputError(f"not every condition's source makes the table '{name}'. Give it as a file.")
            files[key] = [InputFile(path=str(path), checksum="")]
        suite = self.measure.read(self.named.model_copy(update={"files": files}))
        write_suite(job.out / "scored", suite)
        suite.stimuli.to_parquet(job.out / "stimuli.parquet", index=False)
