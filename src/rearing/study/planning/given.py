"""The steps for models that the study does not train: pretrained ones, and scores made elsewhere."""

from pathlib import Path

from rearing.errors import choices
from rearing.scoring.measures.accuracy import judge, possible_metric
from rearing.scoring.scorers.revision import pretrained_revision
from rearing.scoring.scorers.score_files import read_scores
from rearing.study.engine.plan import Plan, Run, Step
from rearing.study.file.load import Study
from rearing.study.file.models import PretrainedModel, ScoreFiles, ScoresModel
from rearing.study.planning.source import record_files
from rearing.study.planning.tests import Tests

NO_CONDITION = ""


def is_absent(study: Study, model: str) -> bool:
    """An optional model is used only if it is on this machine, so that no preset starts a huge download."""
    entry = study.settings.models[model]
    if not (isinstance(entry, PretrainedModel) and entry.optional):
        return False
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    weights = (try_to_load_from_cache(entry.name, f"model.safetensors{end}") for end in ("", ".index.json"))
    try:
        folder = Path(study.folder_or_name(entry.name))
        return not (folder.is_dir() or any(isinstance(path, str) for path in weights))
    except HFValidationError:  # The path of a folder that is not there.
        return True


def named_conditions(study: Study) -> list[str]:
    """The conditions that outside scores are said to come from."""
    models = [model for model in study.settings.models.values() if isinstance(model, ScoresModel)]
    return list(dict.fromkeys(one.condition for model in models for one in model.files if one.condition))


def plan_given(study: Study, tests: Tests, plan: Plan) -> None:
    for name in plan.settings["models"]:
        model = study.settings.models[name]
        if isinstance(model, PretrainedModel):
            _plan_pretrained(study, name, model, tests, plan)
        elif isinstance(model, ScoresModel):
            _plan_scores(study, name, model, tests, plan)


def _plan_pretrained(study: Study, name: str, model: PretrainedModel, tests: Tests, plan: Plan) -> None:
    if not tests.rules:
        raise study.document.error(("models", name), "a pretrained model needs `tests` to take. Add one.")
    source = study.folder_or_name(model.name)
    with study.at("models", name, "name"):
        revision = pretrained_revision(source)
    plan.settings["models"][name]["revision"] = revision
    settings = {"name": source, "revision": revision, "bos": model.bos, "tests": tests.rules}
    step = plan.add(Step("baseline", f"score {name}", settings, tests.needs))
    plan.runs.append(Run(NO_CONDITION, name, None, {"score": step.name}))


def _plan_scores(study: Study, name: str, model: ScoresModel, tests: Tests, plan: Plan) -> None:
    layout = model.model_dump(include={"id", "columns", "values", "base"})
    runs: dict[tuple[str, int | None], dict[str, Path]] = {}  # The files of each, by role.
    for index, one in enumerate(model.files):
        place = ("models", name, "files", index)
        _check_files(study, one, tests, plan, *place)
        unigram = study.path(one.unigram, *place, "unigram") if one.unigram else None
        for seed, table in one.tables.items():
            paths = runs.setdefault((one.condition or NO_CONDITION, None if seed == "" else seed), {})
            if f"scores:{one.test}" in paths:
                raise study.document.error(place, "this run's scores on this test are given twice. Keep one.")
            path = study.path(table, *place, "tables", *([] if seed == "" else [str(seed)]))
            if any(path in others.values() for others in runs.values()):
                raise study.document.error(place, f"{table} is named twice, so one run would count as two.")
            suite, metric = tests.suites[one.test], tests.rules[one.test]["metric"]
            scores = read_scores(path, suite, unigram=unigram, **layout)
            with study.at(*place):
                judge(suite, scores, possible_metric(scores, metric))
            paths |= {f"scores:{one.test}": path} | ({f"unigram:{one.test}": unigram} if unigram else {})
    for (condition, number), paths in runs.items():
        files, content = record_files(plan, list(paths.values()))
        taken = {test: rule for test, rule in tests.rules.items() if f"scores:{test}" in paths}
        label = " / ".join(filter(None, [condition, name, "" if number is None else f"seed {number}"]))
        step = Step(
            "outside",
            f"read scores of {label}",
            {"layout": layout, "tests": taken, "content": dict(zip(paths, content, strict=True))},
            {f"items:{test}": tests.needs[f"items:{test}"] for test in taken},
            {role: [file] for role, file in zip(paths, files, strict=True)},
        )
        plan.runs.append(Run(condition, name, number, {"score": plan.add(step).name}))


def _check_files(study: Study, one: ScoreFiles, tests: Tests, plan: Plan, *place: str | int) -> None:
    for key, value, known in (("test", one.test, tests.rules), ("condition", one.condition, plan.conditions)):
        if value and value not in known:
            raise study.document.error((*place, key), f"there is no {key} '{value}'. {choices(value, known)}")
