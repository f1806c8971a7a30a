"""Planning every corpus of a study, from its unedited text on."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from rearing.corpus.checked_edit import CheckedEdit
from rearing.corpus.editing.checking import NewLines, Part
from rearing.study.engine.keys import fingerprint
from rearing.study.engine.plan import CorpusFacts, Need, Plan
from rearing.study.file.fairness import check_design, yardsticks
from rearing.study.file.recipes import SHARED, Corpora, Recipe
from rearing.study.steps.corpora.edit import MakeEdits
from rearing.study.steps.corpora.match import Aim, Cut
from rearing.study.steps.corpora.planned import Conditions, PlannedCorpus, PlannedPhase
from rearing.study.steps.corpora.search import Detection, Search, plan_detection
from rearing.study.steps.corpora.tokens import Retokenize
from rearing.study.steps.corpora.unedited import PlannedText, plan_texts
from rearing.study.steps.corpora.validation import WordValidation
from rearing.study.steps.corpora.verify import Verify
from rearing.study.steps.corpora.wording import Wording
from rearing.study.steps.tests.own_tests import WordOwnTests


def plan_corpora(plan: Plan, corpora: Corpora) -> Conditions:
    """Adds the steps that make every corpus, and gives each condition's phases."""
    check_design(corpora)
    planner = _Planner(plan, corpora, plan_texts(plan, corpora))
    planner.edit()
    planner.cut()
    planner.verify()
    planner.validate()
    planned = {recipe: planner.finished(recipe) for recipe in corpora.recipes}
    conditions: Conditions = {}
    for name, phases in corpora.conditions.items():
        conditions[name] = [PlannedPhase(planned[phase.recipe], phase.settings) for phase in phases]
        plan.conditions[name] = [
            replace(phase.corpus.facts, reset=list(phase.settings.reset), freeze=list(phase.settings.freeze))
            for phase in conditions[name]
        ]
    return conditions


@dataclass
class _Steps:
    """What has been planned so far for one corpus."""

    training: dict[str, Need]
    settings: MakeEdits = field(default_factory=MakeEdits)
    needs: dict[str, Need] = field(default_factory=dict)  # Those of its `verify`.
    edit: str | None = None  # The last step that changes its utterances.
    verify: str | None = None


class _Planner:
    """Each public method adds one stage of steps for all the corpora. They are called in this order."""

    def __init__(self, plan: Plan, corpora: Corpora, texts: dict[Recipe, PlannedText]):
        self.plan, self.corpora, self.texts = plan, corpora, texts
        self.steps = {recipe: _Steps({"tokens": text.tokens}) for recipe, text in texts.items()}
        self.matched = set(corpora.last) if len(corpora.last) > 1 else set()
        self._detections: dict[tuple[bool, tuple[str, ...]], Detection] = {}

    def edit(self) -> None:
        aim = self._size_of_largest()
        order = yardsticks(self.corpora)
        compared = set(order.values())
        for recipe, yardstick in order.items():
            if recipe not in compared and self._is_ready_as_made(recipe):
                continue
            text, steps, edits = self.texts[recipe], self.steps[recipe], recipe.edits("train")
            sought = self._sought(recipe)
            plain = {"text": text.text, "tokens": text.tokens}
            steps.needs = {**plain, **self._searches(recipe, sought)}
            if yardstick:
                steps.needs["yardstick"] = [f"edit {yardstick.name}", ""]
            if aim and recipe in self.matched:
                steps.needs["aim"] = aim
            steps.settings = MakeEdits(
                edits=edits,
                start=sum(edit.checked.facts.reaches("train") for edit in recipe.first_edits),
                seed=self.corpora.settings.seed,
                refill=self.corpora.match == "refill",
                detection=self._detection(recipe, sought),
            )
            settings, needs = steps.settings, steps.needs
            if not edits and "aim" not in needs:  # Then it depends on no construction.
                settings, needs = settings.model_copy(update={"detection": Detection()}), plain
            files = settings.detection.paths() + _files_of(edits)
            steps.edit = self.plan.add("edit", f"edit {recipe.name}", settings, dict(needs), files).name

    def cut(self) -> None:
        match = self.corpora.match
        if not self.matched or match not in ("downsample", "sentences"):
            return
        needs = {}
        for number, recipe in enumerate(self.corpora.last):
            needs[f"edit:{number}"] = [f"edit {recipe.name}", ""]
            needs[f"tokens:{number}"] = self.texts[recipe].tokens
        aim = self.plan.add("aim", "match the conditions", Aim(match=match), needs).need()
        settings = Cut(match=match, seed=self.corpora.settings.seed)
        for recipe in self.corpora.last:
            text, steps = self.texts[recipe], self.steps[recipe]
            needs = {
                "text": text.text,
                "tokens": text.tokens,
                "edit": [f"edit {recipe.name}", ""],
                "aim": aim,
            }
            steps.edit = self.plan.add("cut", f"cut {recipe.name}", settings, needs).name
            steps.needs["aim"] = aim

    def verify(self) -> None:
        tokenizer = self.corpora.settings.tokenizer
        retokenize = Retokenize(tokenizer=tokenizer.model_copy(update={"per_condition": False}))
        for recipe, steps in self.steps.items():
            if steps.edit is None:
                continue
            steps.training["edit"] = [steps.edit, "corpus"]
            needs = {**steps.needs, "edit": [steps.edit, ""]}
            if tokenizer.per_condition and recipe.vocabulary == SHARED:
                inputs = {"text": needs["text"], "edit": steps.training["edit"]}
                needs["own tokens"] = self.plan.add(
                    "retokenize", f"tokenize {recipe.name} afresh", retokenize, inputs
                ).need()
                steps.training = {"tokens": needs["own tokens"]}
            settings = Verify(**dict(steps.settings))
            steps.verify = self.plan.add(
                "verify", f"verify {recipe.name}", settings, needs, settings.detection.paths()
            ).name

    def validate(self) -> None:
        groups: dict[str, list[Recipe]] = {}
        for recipe in self.steps:
            groups.setdefault(recipe.unedited.validation_id, []).append(recipe)
        earlier: dict[Recipe, list[Recipe]] = {recipe: [] for recipe in self.steps}
        for phases in self.corpora.conditions.values():
            for number, phase in enumerate(phases):
                earlier[phase.recipe] += [before.recipe for before in phases[:number]]
        for recipes in groups.values():
            self._validate(recipes, list(dict.fromkeys(one for recipe in recipes for one in earlier[recipe])))

    def _validate(self, recipes: list[Recipe], earlier: list[Recipe]) -> None:
        """For corpora with one validation text, and all that are trained on before one of them."""
        injected: dict[str, NewLines] = {}
        for recipe in recipes + earlier:
            for edit in recipe.edits("train"):
                if edit.facts.new_lines:
                    injected[fingerprint(edit.facts.new_lines)] = edit.facts.new_lines
        other_texts = dict.fromkeys(tuple(self.texts[one].text) for one in earlier if one not in recipes)
        if not injected and not other_texts and not any(recipe.edits("validation") for recipe in recipes):
            return
        needs = {f"earlier:{number}": list(text) for number, text in enumerate(other_texts)}
        wordings: list[Wording] = []
        numbers: dict[tuple[str, ...], int] = {}
        name, files = (
            f"word the validation text of {recipes[0].name}",
            [lines.file.path for lines in injected.values()],
        )
        for recipe in recipes:
            wording, training = self._wording(recipe, "validation"), self.steps[recipe].training
            number = numbers.setdefault((fingerprint(wording), *training["tokens"]), len(wordings))
            if number == len(wordings):
                wordings.append(wording)
                files += wording.detection.paths()
                needs[f"text:{number}"], needs[f"tokens:{number}"] = (
                    self.texts[recipe].text,
                    training["tokens"],
                )
            training["validation"] = [name, str(number)]
        self.plan.add(
            "validation",
            name,
            WordValidation(wordings=wordings, injected=list(injected.values())),
            needs,
            files,
        )

    def finished(self, recipe: Recipe) -> PlannedCorpus:
        text, steps, lexicon = self.texts[recipe], self.steps[recipe], self.corpora.lexicon_of(recipe)
        wording, edits = self._wording(recipe, "tests"), recipe.edits("train")
        own_tests = text.own_tests
        if own_tests and (wording.edits or not lexicon):
            needs = {"own": own_tests, "text": text.text, "tokens": steps.training["tokens"]}
            needs["own tokens"] = [own_tests[0], "training"]
            name = f"word the sets of {recipe.name}"
            own_tests = self.plan.add(
                "sets", name, WordOwnTests(wording=wording), needs, wording.detection.paths()
            ).need()
        facts = CorpusFacts(
            tokens=steps.training["tokens"],
            source=recipe.unedited.name,
            edit=steps.edit,
            verify=steps.verify,
            validation=steps.training.get("validation"),
            validation_id=recipe.unedited.validation_id,
            sets_id=self._sets_id(recipe),
            unreached=[
                edit.facts.rewords_as for edit in edits if edit.facts.rewords_as and edit.facts.reach is None
            ],
        )
        return PlannedCorpus(
            name=recipe.name,
            text=text.text,
            edit=[steps.edit, "corpus"] if steps.edit else None,
            training=steps.training,
            verify=[steps.verify, ""] if steps.verify and steps.settings.detection.constructions else None,
            own_tests=own_tests,
            scores_validation=lexicon is None,
            test_wording=wording,
            vocabulary=self.corpora.vocabulary_size(recipe),
            vocabulary_id=self.corpora.vocabulary_of(recipe),
            longest=lexicon.longest if lexicon and not edits else None,
            facts=facts,
        )

    def _sets_id(self, recipe: Recipe) -> str:
        """A grammar's languages can be compared against their floors, unless an edit loses those."""
        source = recipe.unedited.single
        if not source or not source.lexicon:
            return ""
        return recipe.unedited.validation_id if self.corpora.rewords_tests else source.lexicon.id[:12]

    def _is_ready_as_made(self, recipe: Recipe) -> bool:
        """A language in its own tokens needs no more steps, unless it is edited, matched or searched."""
        is_matched = recipe in self.matched and self.corpora.match != "none"
        return bool(self.corpora.lexicon_of(recipe)) and not (
            is_matched or recipe.edits("train") or self._sought(recipe)
        )

    def _size_of_largest(self) -> Need | None:
        """Corpora of one source are refilled to its size. Those of several are refilled to the largest's."""
        sources = dict.fromkeys(tuple(self.texts[recipe].tokens) for recipe in self.corpora.last)
        if self.corpora.match != "refill" or len(sources) < 2:
            return None
        needs = {f"tokens:{number}": list(tokens) for number, tokens in enumerate(sources)}
        return self.plan.add("aim", "match the conditions", Aim(match="refill"), needs).need()

    def _sought(self, recipe: Recipe) -> list[str]:
        """All the study's constructions, except in an unedited phase that has a vocabulary of its own."""
        is_apart = recipe.vocabulary != SHARED and not recipe.own_edits
        return [] if is_apart else list(self.corpora.constructions.by_name)

    def _searches(self, recipe: Recipe, names: list[str]) -> dict[str, Need]:
        text, needs = self.texts[recipe], {}
        for name in names:
            step = f"search for {name}{text.label and ' in the text'}{text.label}"
            if step not in self.plan.steps:
                search = Search(detection=self._detection(recipe, [name]))
                self.plan.add("search", step, search, {"text": text.text}, search.detection.paths())
            needs[f"search:{name}"] = [step, ""]
        return needs

    def _wording(self, recipe: Recipe, part: Part) -> Wording:
        edits, names = recipe.edits(part), []
        for edit in edits:
            for named in edit.facts.named.constructions.values():
                names += named
        return Wording(edits=edits, detection=self._detection(recipe, dict.fromkeys(names)))

    def _detection(self, recipe: Recipe, names: Iterable[str]) -> Detection:
        source, corpora = recipe.unedited.single, self.corpora
        treebank, wanted = bool(source and source.treebank), tuple(names)
        if (treebank, wanted) not in self._detections:
            constructions = [corpora.constructions.by_name[name] for name in wanted]
            self._detections[treebank, wanted] = plan_detection(
                constructions, corpora.settings, corpora.scope, treebank
            )
        return self._detections[treebank, wanted]


def _files_of(edits: list[CheckedEdit]) -> list[str]:
    return [path for edit in edits for path in edit.facts.named.all_paths()]
