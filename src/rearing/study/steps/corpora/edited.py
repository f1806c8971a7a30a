"""Planning each corpus's training text: it is edited, matched with the others, and verified."""

from dataclasses import dataclass

from rearing.study.engine.plan import Need
from rearing.study.file.fairness import yardsticks
from rearing.study.file.recipes import SHARED, Corpora, Recipe
from rearing.study.steps.corpora.edit import MakeEdits
from rearing.study.steps.corpora.match import Aim, Cut
from rearing.study.steps.corpora.search import Detection, SearchPlanner, lines_and_trees
from rearing.study.steps.corpora.tokens import Retokenize
from rearing.study.steps.corpora.unedited import PlannedText
from rearing.study.steps.corpora.verify import Verify
from rearing.study.steps.drawing import Drawing

_MATCH = "match the conditions"  # The name of the step that finds what they must all come to.


@dataclass(frozen=True)
class EditedCorpus:
    """A corpus whose training text is planned. One that is used as its source made it has no steps."""

    unedited: PlannedText
    training: dict[str, Need]  # Its `tokens`, and its `edit` if those are the unedited text's.
    edit: str | None = None  # The last step that changes its utterances.
    verify: str | None = None

    @property
    def tokenizer(self) -> Need:
        """A folder with its tokenizer, which is the same for every seed."""
        return self.unedited.tokenizer or self.training["tokens"]


@dataclass
class _Edit:
    """A corpus that is still to be verified."""

    step: str  # The last one so far that changes its utterances.
    settings: MakeEdits
    needs: dict[str, Need]


def plan_edited(
    drawing: Drawing, corpora: Corpora, texts: dict[Recipe, PlannedText], searches: SearchPlanner
) -> dict[Recipe, EditedCorpus]:
    """Adds the steps from each corpus's unedited text to the training text that models get."""
    largest = _plan_size_of_largest(drawing, corpora, texts)
    yardstick_of = yardsticks(corpora)
    measured = set(yardstick_of.values())
    edits: dict[Recipe, _Edit] = {}
    for recipe, yardstick in yardstick_of.items():
        if recipe not in measured and _is_ready_as_made(corpora, recipe, searches):
            continue
        amounts = {}
        if yardstick:
            amounts["yardstick"] = [edits[yardstick].step, ""]
        if largest and recipe in corpora.matched:
            amounts["aim"] = largest
        edits[recipe] = _plan_edit(drawing, corpora, recipe, texts[recipe], searches, amounts)
    _plan_cuts(drawing, corpora, edits)

    edited = {}
    for recipe, text in texts.items():
        if recipe in edits:
            edited[recipe] = _plan_verify(drawing, corpora, recipe, text, edits[recipe])
        else:
            edited[recipe] = EditedCorpus(text, {"tokens": text.tokens})
    return edited


def _is_ready_as_made(corpora: Corpora, recipe: Recipe, searches: SearchPlanner) -> bool:
    """A language in its own tokens needs no more steps, unless it is matched, edited or searched."""
    if corpora.lexicon_of(recipe) is None:
        return False
    return not (recipe in corpora.matched or recipe.edits("train") or searches.sought(recipe))


def _plan_size_of_largest(
    drawing: Drawing, corpora: Corpora, texts: dict[Recipe, PlannedText]
) -> Need | None:
    """Corpora of one source are refilled to its size. Those of several are refilled to the largest's."""
    sources = dict.fromkeys(tuple(texts[recipe].tokens) for recipe in corpora.last)
    if corpora.match != "refill" or len(sources) < 2:
        return None
    needs = {f"tokens:{number}": list(tokens) for number, tokens in enumerate(sources)}
    return drawing.add("aim", _MATCH, Aim(match="refill"), needs).need()


def _plan_edit(
    drawing: Drawing,
    corpora: Corpora,
    recipe: Recipe,
    text: PlannedText,
    searches: SearchPlanner,
    amounts: dict[str, Need],
) -> _Edit:
    """`amounts` are the steps that say how much it must lose, and how large it must grow."""
    name, edits = f"edit {recipe.name}", recipe.edits("train")
    refills = corpora.match == "refill" and bool(edits or "aim" in amounts)
    draws = refills or not all(edit.facts.certain for edit in edits)
    seed = drawing.seed_for("edits", corpora.settings.seed) if draws else corpora.settings.seed
    settings = MakeEdits(
        edits=[edit.with_seed(drawing.seed_for("new lines", corpora.settings.seed)) for edit in edits],
        start=sum(edit.checked.facts.reaches("train") for edit in recipe.first_edits),
        seed=seed,
        refill=corpora.match == "refill",
        detection=searches.detection(recipe, searches.sought(recipe), edits),
    )
    unedited = {"text": text.text, "tokens": text.tokens}
    needs = {**unedited, **lines_and_trees(recipe, text), **searches.add(drawing, recipe, text), **amounts}
    if edits or amounts:
        files = settings.detection.paths()
        for edit in edits:
            files += edit.facts.named.all_paths()
        step = drawing.add("edit", name, settings, dict(needs), files, draws)
    else:  # It changes nothing, so a new construction must not make it again.
        step = drawing.add("edit", name, settings.model_copy(update={"detection": Detection()}), unedited)
    return _Edit(step.name, settings, needs)


def _plan_cuts(drawing: Drawing, corpora: Corpora, edits: dict[Recipe, _Edit]) -> None:
    """Adds the cutting of the corpora that conditions end on, and notes it in their `edits`."""
    if not corpora.matched or corpora.match not in ("downsample", "sentences"):
        return
    of_all = {}
    for number, recipe in enumerate(corpora.last):
        of_all[f"edit:{number}"] = [edits[recipe].step, ""]
        of_all[f"tokens:{number}"] = edits[recipe].needs["tokens"]
    aim = drawing.add("aim", _MATCH, Aim(match=corpora.match), of_all).need()
    draws, seed = corpora.match == "downsample", corpora.settings.seed
    settings = Cut(match=corpora.match, seed=drawing.seed_for("cut", seed) if draws else seed)
    for recipe in corpora.last:
        edit = edits[recipe]
        needs = {"text": edit.needs["text"], "tokens": edit.needs["tokens"], "edit": [edit.step, ""]}
        edit.step = drawing.add(
            "cut", f"cut {recipe.name}", settings, {**needs, "aim": aim}, draws=draws
        ).name
        edit.needs["aim"] = aim


def _plan_verify(
    drawing: Drawing, corpora: Corpora, recipe: Recipe, text: PlannedText, edit: _Edit
) -> EditedCorpus:
    """Adds the check of the corpus, after the training of its own tokenizer if it has one."""
    training = {"tokens": text.tokens, "edit": [edit.step, "corpus"]}
    needs = {**edit.needs, "edit": [edit.step, ""]}
    tokenizer = corpora.settings.tokenizer
    if tokenizer.per_condition and recipe.vocabulary == SHARED:
        retokenize = Retokenize(tokenizer=tokenizer.model_copy(update={"per_condition": False}))
        lines = {"text": text.text, "edit": training["edit"]}
        own_tokens = drawing.add("retokenize", f"tokenize {recipe.name} afresh", retokenize, lines).need()
        needs["own tokens"] = own_tokens
        training = {"tokens": own_tokens}
    settings = Verify(**dict(edit.settings))
    verify = drawing.add("verify", f"verify {recipe.name}", settings, needs, settings.detection.paths())
    return EditedCorpus(text, training, edit.step, verify.name)
