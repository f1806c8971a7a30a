"""Writing one source's training and validation text."""

from dataclasses import dataclass

from rearing.inputs.references import Resolved
from rearing.inputs.yamlfile import Strict
from rearing.sources import SourceInFile
from rearing.study.engine.plan import Need, Plan
from rearing.study.engine.worker import Job
from rearing.study.file.ingredients import Ingredient
from rearing.study.file.recipes import Corpora


class WriteSource(Strict):
    """The result is whatever the source writes. See `rearing.sources`."""

    source: SourceInFile
    named: Resolved

    def run(self, job: Job) -> None:
        self.source.write(self.named, job.out)


@dataclass(frozen=True)
class PlannedSource:
    """The parts of a source's result. Only one with a lexicon has the last two."""

    text: Need
    own_tokens: Need | None = None
    own_tests: Need | None = None


def source_step_name(ingredient: Ingredient, corpora: Corpora) -> str:
    """What the step of this source is called."""
    if ingredient.checked.lexicon:
        return f"generate {ingredient.name}"
    return "read text" if len(corpora.ingredients) == 1 else f"read text of {ingredient.name}"


def plan_source(plan: Plan, name: str, ingredient: Ingredient) -> PlannedSource:
    """Adds the step of one source."""
    checked = ingredient.checked
    settings = WriteSource(source=checked.source, named=checked.named)
    if not checked.lexicon:
        return PlannedSource(plan.add("text", name, settings, files=checked.named.all_paths()).need())
    step = plan.add("language", name, settings, files=checked.named.all_paths())
    return PlannedSource(step.need("text"), step.need("training"), step.need("testing"))
