"""How one corpus words text that it does not train on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rearing.corpus.checked_edit import CheckedEdit, reword
from rearing.corpus.editing.checking import Part
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.worker import Job
from rearing.study.file.recipes import Recipe
from rearing.study.steps.corpora.search import Detection, SearchPlanner


class Wording(Strict):
    """The edits that reach a part of a corpus, and how their constructions are found. It may have none."""

    edits: list[CheckedEdit] = []
    detection: Detection = Detection()

    def function(self, job: Job, text: Path) -> Callable[[list[str]], list[str | None]]:
        """From lines to their new forms, with None for a dropped one. `text` is the source's folder."""
        return partial(reword, self.edits, self.detection.detectors(job, text))


def wording_of(recipe: Recipe, part: Part, searches: SearchPlanner) -> Wording:
    """How a corpus words its validation text, or the tests."""
    edits, names = recipe.edits(part), []
    for edit in edits:
        for named in edit.facts.named.constructions.values():
            names += named
    return Wording(edits=edits, detection=searches.detection(recipe, dict.fromkeys(names)))
