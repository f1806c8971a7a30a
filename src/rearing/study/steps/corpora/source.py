"""Writing one source's training and validation text."""

from dataclasses import dataclass, replace
from itertools import chain

from rearing.corpus.split import read_lines
from rearing.inputs.references import Resolved
from rearing.inputs.yamlfile import Strict
from rearing.sources import SourceInFile
from rearing.sources.checked import Generating
from rearing.study.engine.plan import Need
from rearing.study.engine.worker import Job
from rearing.study.file.ingredients import Ingredient
from rearing.study.file.recipes import Corpora
from rearing.study.steps.drawing import Drawing


class WriteSource(Strict):
    """The result is whatever the source writes. See `rearing.sources`."""

    source: SourceInFile
    named: Resolved

    def run(self, job: Job) -> None:
        self.source.write(self.named, job.out)


class Regenerate(WriteSource):
    """One seed's training text from a generated source, which has already `made` its held-out text.

    It is laid out as that is. It has no validation line, of this source or of one given as `held out:NUMBER`,
    unless the training text that was made at first has that line too.
    """

    seed: int

    def run(self, job: Job) -> None:
        assert isinstance(self.source, Generating), "only such a source is planned so"
        barred: set[str] = set()
        for folder in (job.inputs["text"], *job.inputs_of("held out").values()):
            barred.update(read_lines(folder / "validation.txt"))
        barred.difference_update(read_lines(job.inputs["text"] / "train.txt"))
        self.source.regenerate(self.named, job.inputs["made"], self.seed, barred, job.out)


@dataclass(frozen=True)
class PlannedSource:
    """The parts of a source's result. Only one with a lexicon has tokens and tests of its own."""

    id: str  # Equal for two whose steps make the same.
    text: Need
    own_tokens: Need | None = None
    own_tests: Need | None = None
    # Under `redraw`, a generated source's text and tokens for one seed.
    seeds_text: Need | None = None
    seeds_tokens: Need | None = None


def source_step_name(ingredient: Ingredient, corpora: Corpora) -> str:
    """What the step of this source is called."""
    if ingredient.checked.lexicon:
        return f"generate {ingredient.name}"
    return "read text" if len(corpora.ingredients) == 1 else f"read text of {ingredient.name}"


def plan_sources(drawing: Drawing, corpora: Corpora) -> dict[Ingredient, PlannedSource]:
    """Adds the steps of every source."""
    sources = {one: _plan_source(drawing, source_step_name(one, corpora), one) for one in corpora.ingredients}
    if drawing.seed is None:
        return sources
    validated_beside = _validated_beside(corpora)
    for ingredient, planned in sources.items():
        checked = ingredient.checked
        if not isinstance(checked.source, Generating) or not checked.redraws:
            continue
        needs = {"made": [planned.text[0], ""], "text": planned.text}
        for number, other in enumerate(sorted(validated_beside[ingredient], key=lambda one: one.id)):
            needs[f"held out:{number}"] = sources[other].text
        seed = drawing.seed_for("sample", checked.seed)
        settings = Regenerate(source=checked.source, named=checked.named, seed=seed)
        name = f"generate {ingredient.name} afresh"
        step = drawing.add("regenerate", name, settings, needs, checked.named.all_paths(), draws=True)
        tokens = step.need("training") if checked.lexicon else None
        sources[ingredient] = replace(planned, seeds_text=step.need(planned.text[1]), seeds_tokens=tokens)
    return sources


def _plan_source(drawing: Drawing, name: str, ingredient: Ingredient) -> PlannedSource:
    """Under `redraw`, a text is stored whole, since each seed takes a sample of its own."""
    checked, files = ingredient.checked, ingredient.checked.named.all_paths()
    whole = None if drawing.seed is None else checked.unsampled
    settings = WriteSource(source=whole or checked.source, named=checked.named)
    step = drawing.add("language" if checked.lexicon else "text", name, settings, {}, files)
    identity = ingredient.id if drawing.seed is None else step.fingerprint
    if not checked.lexicon:
        return PlannedSource(identity, step.need())
    return PlannedSource(identity, step.need("text"), step.need("training"), step.need("testing"))


def _validated_beside(corpora: Corpora) -> dict[Ingredient, set[Ingredient]]:
    """For each source, the others on whose validation text a model is validated after learning from it."""
    others: dict[Ingredient, set[Ingredient]] = {one: set() for one in corpora.ingredients}
    for phases in corpora.conditions.values():
        each = [phase.recipe.unedited.ingredients for phase in phases]
        for number, ingredients in enumerate(each):
            for ingredient in ingredients:
                later = set(chain.from_iterable(each[number:])) - {ingredient}
                others[ingredient].update(one for one in later if one.checked.holds_out)
    return others
