"""The steps that prepare the study's tests."""

from rearing.models.settings import OptSettings
from rearing.scoring.items import read_test
from rearing.scoring.settings import Items, Test
from rearing.scoring.sheet import item_files
from rearing.study.load import Study
from rearing.study.planning.source import Source, record_files
from rearing.study.steps import Plan, Step


def plan_tests(study: Study, source: Source, plan: Plan) -> dict[str, list[str]]:
    """What scoring a run needs of the tests, by role."""
    texts = {f"text:{name}": condition.text for name, condition in source.conditions.items()}
    texts |= {
        f"edit:{name}": c.training["edit"] for name, c in source.conditions.items() if "edit" in c.training
    }
    tokens = next(iter(source.conditions.values())).training["tokens"]
    needs = {}
    for name, test in study.settings.tests.items():
        if name in plan.tests:
            raise study.document.error(
                ("tests", name), "the grammar has pairs of this name. Rename the test."
            )
        items = _plan_items(study, name, test, plan)
        needs[f"items:{name}"], plan.tests[name]["step"] = items.need("scored"), items.name
        settings = {"search": test.search, "end": test.end, "limits": _limits(study)}
        inputs = {"items": needs[f"items:{name}"], "tokens": tokens} | texts
        plan.tests[name]["overlap"] = plan.add(
            Step("overlap", f"look for {name} in training", settings, inputs)
        ).name
    return needs


def _plan_items(study: Study, name: str, test: Test, plan: Plan) -> Step:
    found = [file for given in test.items for file in item_files(study.path(given, "tests", name, "items"))]
    # Among several files, a file's name is part of its items' ids, and so of the key.
    paths = {f"items:{n}:{file.name}" if found[1:] else "items": file for n, file in enumerate(found)}
    # Roles stand for the paths, so that moving a file changes no key.
    settings = test.model_dump(include=set(Items.model_fields))
    settings["items"] = list(paths)
    for key, join in test.join.items():
        paths[f"join:{key}"] = study.path(join.table, "tests", name, "join", key, "table")
        settings["join"][key]["table"] = f"join:{key}"
    suite = read_test(Items.model_validate(settings), paths.__getitem__)
    if suite.metric not in (None, test.metric) and "metric" not in test.model_fields_set:
        raise study.document.error(("tests", name), f"the file asks for `metric: {suite.metric}`. Add that.")
    plan.tests[name] = {
        "metric": test.metric,
        "alternatives": suite.alternatives,
        "cluster": test.cluster or "",
        "paired_items": True,
        "items": len(suite.stimuli),
    }
    files, content = record_files(plan, list(paths.values()))
    by_role = {role: [file] for role, file in zip(paths, files, strict=True)}
    return plan.add(Step("items", f"read {name}", {"items": settings, "content": content}, files=by_role))


def _limits(study: Study) -> dict[str, int]:
    """How many tokens each model with learned positions can score."""
    limits = {}
    for name in study.settings.models:
        network, training = study.network(name), study.training(name)
        if isinstance(network, OptSettings):
            limits[name] = training.block_length if training.sequences == "blocks" else network.positions
    return limits
