"""How one corpus words text that it does not train on."""

from functools import partial
from pathlib import Path

from rearing.corpus.checked_edit import CheckedEdit, reword
from rearing.corpus.corpus import Corpus
from rearing.corpus.editing.checking import Part
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.reword import Wording as Reword
from rearing.study.engine.worker import Job
from rearing.study.file.recipes import Recipe
from rearing.study.steps.corpora.search import Detection, SearchPlanner


class Wording(Strict):
    """The edits that reach a part of a corpus, and how their constructions are found. It may have none."""

    edits: list[CheckedEdit] = []
    detection: Detection = Detection()

    @property
    def counts_tokens(self) -> bool:
        """Whether its `function` needs the corpus's tokenizer."""
        return any(edit.facts.counts_tokens for edit in self.edits)

    def function(self, job: Job, text: Path, tokens: Path | None) -> Reword:
        """`text` is the source's folder, and `tokens` one with the tokenizer."""
        tokenizer = Corpus(tokens).tokenizer if tokens and self.counts_tokens else None
        return partial(reword, self.edits, self.detection.readers(job, text, tokenizer))


def wording_of(recipe: Recipe, part: Part, searches: SearchPlanner) -> Wording:
    """How a corpus words its validation text, or the tests."""
    edits, names = recipe.edits(part), []
    for edit in edits:
        for named in edit.facts.named.constructions.values():
            names += named
    return Wording(edits=edits, detection=searches.detection(recipe, dict.fromkeys(names), edits))
