"""Scoring a pretrained model, which takes each test once and has no condition."""

from pathlib import Path

from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.suite import read_suite
from rearing.scoring.measures import MeasureInFile
from rearing.scoring.measures.unknown import unknown_in_test
from rearing.scoring.scorers.pretrained.revision import is_masked, pretrained_revision
from rearing.study.engine.plan import Plan, Run
from rearing.study.engine.worker import Job
from rearing.study.file.models import PretrainedModel
from rearing.study.steps.runs.score import write_tables
from rearing.study.steps.tests.plan import PlannedTest

NO_CONDITION = ""


class ScorePretrained(Strict):
    """Writes the measure's tables. The model is known by its revision: a commit, or a hash of its folder."""

    name: Reference
    revision: str
    bos: bool = True
    test: str
    measure: MeasureInFile

    def run(self, job: Job) -> None:
        import torch

        from rearing.scoring.scorers.pretrained.load import load_pretrained

        torch.set_num_threads(job.threads)
        model = load_pretrained(self.name, job.device)
        if pretrained_revision(self.name) != self.revision:
            raise InputError(f"'{self.name}' changed while the study ran. Run the same command again.")
        suite = read_suite(job.inputs["items"])
        write_tables(job.out, self.measure.measure(self.test, model, suite, self.bos, words=True))
        write_tables(job.out, unknown_in_test(self.test, model.tokenizer, suite))


def is_absent(model: PretrainedModel, scope: Scope) -> bool:
    """An optional model is used only if it is on this machine, so that no preset starts a huge download."""
    if not model.optional or Path(scope.folder_or_name(model.name)).is_dir():
        return False
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        weights = [
            try_to_load_from_cache(model.name, f"model.safetensors{end}") for end in ("", ".index.json")
        ]
    except HFValidationError:  # The path of a folder that is not there.
        return True
    return not any(isinstance(path, str) for path in weights)


def plan_pretrained(
    plan: Plan, scope: Scope, name: str, model: PretrainedModel, tests: dict[str, PlannedTest]
) -> str:
    """Adds the model's run, and gives its revision."""
    if not tests:
        raise scope.error("a pretrained model needs `tests` to take. Add one.")
    source, steps = scope.folder_or_name(model.name), {}
    with scope.at("name"):
        revision = pretrained_revision(source)
    if is_masked(source):
        plan.settings["models"][name]["scored_as"] = "masked"
        if not model.bos:
            raise scope.error("a masked model always reads its start token. Remove `bos`.", "bos")
    for test_name, test in tests.items():
        settings = ScorePretrained(
            name=source, revision=revision, bos=model.bos, test=test_name, measure=test.measure
        )
        step = plan.add("baseline", f"test {name} on {test_name}", settings, {"items": test.unedited})
        steps[f"test:{test_name}"] = step.name
    plan.runs.append(Run(NO_CONDITION, name, None, steps))
    return revision
