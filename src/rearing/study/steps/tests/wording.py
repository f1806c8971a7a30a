"""Putting a test's items through the edits that reach them."""

from rearing.errors import InputError
from rearing.files import write_json
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.suite import read_suite, write_suite
from rearing.scoring.measures import MeasureInFile
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.wording import Wording


class WordItems(Strict):
    """Writes the test in each wording, in a folder of its number, and dropped.json with what left all."""

    measure: MeasureInFile
    wordings: list[Wording]

    def run(self, job: Job) -> None:
        suite = read_suite(job.inputs["items"])
        functions = [
            one.function(job, job.inputs[f"text:{number}"], job.inputs.get(f"tokens:{number}"))
            for number, one in enumerate(self.wordings)
        ]
        suites, dropped = self.measure.reword(suite, functions)
        if len(dropped) == len(suite.stimuli):
            raise InputError("the edits drop every item of this test. Leave `tests` out of their `reach`.")
        for number, worded in enumerate(suites):
            write_suite(job.out / str(number), worded)
        write_json(job.out / "dropped.json", {"items": dropped})
