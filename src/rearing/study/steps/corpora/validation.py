"""The validation text of the corpora that share one: what leaves it, and how each corpus words the rest."""

from collections.abc import Iterable

from rearing.corpus.corpus import Corpus, write_validation
from rearing.corpus.editing.checking import NewLines
from rearing.corpus.split import read_lines, write_lines
from rearing.errors import InputError
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.keys import fingerprint
from rearing.study.engine.plan import Need, Plan
from rearing.study.engine.worker import Job
from rearing.study.file.recipes import Corpora, Recipe
from rearing.study.steps.corpora.edited import EditedCorpus
from rearing.study.steps.corpora.search import SearchPlanner
from rearing.study.steps.corpora.wording import Wording, wording_of


class WordValidation(Strict):
    """Writes a folder for each wording, by its number, unless that leaves the validation text as it was.

    A line leaves the validation text of all if any edit drops it, or if any of them trains on it, in any
    wording: because it is `injected`, or is in a text that is given as `trained:NUMBER`. So they go on being
    validated on the same sentences. With `redraw`, a line leaves if any seed at all could inject it.
    """

    wordings: list[Wording]
    injected: list[NewLines] = []
    redraw: bool = False

    def run(self, job: Job) -> None:
        lines = list(read_lines(job.inputs["text:0"] / "validation.txt"))
        worded = []
        for number, wording in enumerate(self.wordings):
            reword = wording.function(job, job.inputs[f"text:{number}"], job.inputs[f"tokens:{number}"])
            worded.append(reword(lines))
        kept = self._still_held_out(job, [lines, *worded])
        if not kept:
            raise InputError(
                "no validation text is left: every line is injected, dropped by an edit, or in some "
                "training text. Name other text as `validation`."
            )
        for number, forms in enumerate(worded):
            left = [str(forms[position]) for position in kept]
            if left != lines:
                folder = job.out / str(number)
                folder.mkdir()
                write_lines(folder / "validation.txt", left)
                tokenizer = Corpus(job.inputs[f"tokens:{number}"]).tokenizer
                write_validation(folder, tokenizer, left, left_out=len(lines) - len(left))

    def _still_held_out(self, job: Job, versions: list[list[str] | list[str | None]]) -> list[int]:
        """The positions of the lines that every version has, and that are trained on in none."""
        unseen: set[str] = set()
        for version in versions:
            unseen.update(_folded(line) for line in version if line is not None)
        trained_on: list[Iterable[str]] = []
        for lines in self.injected:
            trained_on.append(lines.under_any_seed(unseen) if self.redraw else lines.read())
        trained_on += [read_lines(folder / "train.txt") for folder in job.inputs_of("trained").values()]
        for text in trained_on:
            unseen.difference_update(map(_folded, text))
        kept = []
        for position, forms in enumerate(zip(*versions, strict=True)):
            if all(form is not None and _folded(form) in unseen for form in set(forms)):
                kept.append(position)
        return kept


def _folded(line: str) -> str:
    """A line gives another away whatever their case and spacing."""
    return " ".join(line.split()).casefold()


def plan_validation(
    plan: Plan, corpora: Corpora, edited: dict[Recipe, EditedCorpus], searches: SearchPlanner
) -> dict[Recipe, Need]:
    """Adds a step for each validation text that may change. Gives each such corpus's wording of it.

    These steps need nothing that a seed draws, so the `edited` corpora may be any seed's.
    """
    sharing: dict[str, list[Recipe]] = {}
    for recipe in edited:
        sharing.setdefault(recipe.unedited.validation_id, []).append(recipe)
    earlier: dict[str, list[Recipe]] = {validation_id: [] for validation_id in sharing}
    for phases in corpora.conditions.values():
        for number, phase in enumerate(phases):
            earlier[phase.recipe.unedited.validation_id] += [before.recipe for before in phases[:number]]
    planned = {}
    for validation_id, recipes in sharing.items():
        planned.update(
            _plan_one_text(plan, recipes, earlier[validation_id], edited, searches, corpora.settings.redraw)
        )
    return planned


def _plan_one_text(
    plan: Plan,
    recipes: list[Recipe],
    earlier: list[Recipe],
    edited: dict[Recipe, EditedCorpus],
    searches: SearchPlanner,
    redraw: bool,
) -> dict[Recipe, Need]:
    """`recipes` share a validation text, and the `earlier` ones are trained on before one of them."""
    injected = _injected([*recipes, *earlier])
    texts = (text for one in _may_hold_it(recipes, earlier) for text in edited[one].unedited.drawn_from)
    rivals = dict.fromkeys(map(tuple, texts))
    if not recipes[0].unedited.holds_out:
        injected, rivals = [], {}
    if not injected and not rivals and not any(recipe.edits("validation") for recipe in recipes):
        return {}

    name = f"word the validation text of {recipes[0].name}"
    needs = {f"trained:{number}": list(text) for number, text in enumerate(rivals)}
    files = [lines.file.path for lines in injected]
    wordings: list[Wording] = []
    numbers: dict[tuple[str, ...], int] = {}  # By a wording and its tokenizer.
    planned = {}
    for recipe in recipes:
        wording, tokens = wording_of(recipe, "validation", searches), edited[recipe].tokenizer
        number = numbers.setdefault((fingerprint(wording), *tokens), len(wordings))
        if number == len(wordings):
            wordings.append(wording)
            files += wording.detection.paths()
            needs[f"text:{number}"] = edited[recipe].unedited.source
            needs[f"tokens:{number}"] = tokens
        planned[recipe] = [name, str(number)]
    settings = WordValidation(wordings=wordings, injected=injected)
    plan.add(
        "validation", name, settings.model_copy(update={"redraw": True}) if redraw else settings, needs, files
    )
    return planned


def _injected(recipes: list[Recipe]) -> list[NewLines]:
    distinct = {}
    for recipe in dict.fromkeys(recipes):
        for edit in recipe.edits("train"):
            if edit.facts.new_lines:
                distinct[fingerprint(edit.facts.new_lines)] = edit.facts.new_lines
    return list(distinct.values())


def _may_hold_it(recipes: list[Recipe], earlier: list[Recipe]) -> list[Recipe]:
    """The corpora whose text could give the validation text away to some conditions and not to others.

    A line that the one text of them all happens to repeat stays, as it does in a study of one condition.
    """
    validation_id = recipes[0].unedited.validation_id
    others = [recipe for recipe in earlier if recipe.unedited.validation_id != validation_id]
    files = set()
    for unedited in {recipe.unedited for recipe in recipes}:
        files.add(tuple(fingerprint(one.checked.named) for one in unedited.ingredients))
    return others if len(files) == 1 else [*recipes, *others]
