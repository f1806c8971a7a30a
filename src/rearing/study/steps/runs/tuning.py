"""The trials of a search, and the choice among them, on validation loss alone."""

from rearing.files import read_json, write_json
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.planned import open_corpus
from rearing.study.steps.runs.train import Train


class Trial(Train):
    """Writes trial.json, with its settings and its `validation_loss`, which is None if it diverged."""

    def run(self, job: Job) -> None:
        from rearing.training.run import Diverged

        try:
            loss = self.fit(job, open_corpus(job), self.training, None).validation_loss
        except Diverged:  # That is a result like any other: those settings are no good.
            loss = None
        write_json(job.out / "trial.json", {"validation_loss": loss, **self.training.model_dump()})


class Choose(Strict):
    """Writes choice.json. best/ holds only the settings, so the same winner retrains nothing."""

    searched: list[str]

    def run(self, job: Job) -> None:
        trials = {
            int(number): read_json(path / "trial.json") for number, path in job.inputs_of("trial").items()
        }
        finite = [number for number in sorted(trials) if trials[number]["validation_loss"] is not None]
        if not finite:
            raise FloatingPointError("every trial diverged. Search lower learning rates.")
        best = min(finite, key=lambda number: trials[number]["validation_loss"])
        (job.out / "best").mkdir()
        write_json(job.out / "best" / "settings.json", {key: trials[best][key] for key in self.searched})
        write_json(job.out / "choice.json", {"trial": best})
