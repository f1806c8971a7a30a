"""The steps that prepare the study's tests."""

import logging
from dataclasses import dataclass, field
from typing import Any

from rearing.models.settings import OptSettings
from rearing.scoring.items.formats.item_file import item_files
from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items
from rearing.scoring.items.suite import Suite
from rearing.scoring.measures.item_test import Test
from rearing.study.engine.plan import Plan, Step
from rearing.study.file.load import Study
from rearing.study.planning.source import Source, record_files

_NEW_KEYS = {"prefix", "first", "separator", "white_space", "na"}


@dataclass
class Tests:
    """What scoring a model takes of the study's tests."""

    needs: dict[str, list[str]] = field(default_factory=dict)  # By role.
    rules: dict[str, dict[str, Any]] = field(default_factory=dict)  # By test, as are the suites.
    suites: dict[str, Suite] = field(default_factory=dict)


def plan_tests(study: Study, source: Source, plan: Plan) -> Tests:
    tests = Tests()
    for name, test in study.settings.tests.items():
        if name in plan.tests:
            raise study.document.error(
                ("tests", name), "the grammar has pairs of this name. Rename the test."
            )
        items, tests.suites[name] = _plan_items(study, name, test, plan)
        tests.needs[f"items:{name}"], plan.tests[name]["step"] = items.need("scored"), items.name
        tests.rules[name] = {"metric": plan.tests[name]["metric"], "end": test.end}
        if source.conditions:
            settings = {"search": test.search, "end": test.end, "limits": _limits(study)}
            inputs = {"items": items.need("scored")} | _corpora(source)
            plan.tests[name]["overlap"] = plan.add(
                Step("overlap", f"look for {name} in training", settings, inputs)
            ).name
    return tests


def _corpora(source: Source) -> dict[str, list[str]]:
    """Each condition's text and edit, and each distinct tokenizer."""
    needs = {"tokens": source.tokens} if source.tokens else {}
    tokenizers: dict[str, str] = {}
    for name, condition in source.conditions.items():
        needs |= {f"text:{name}": condition.text} | (
            {f"edit:{name}": condition.edit} if condition.edit else {}
        )
        if tokenizers.setdefault(condition.training["tokens"][0], name) == name:
            needs[f"tokens:{name}"] = condition.training["tokens"]
    return needs


def _plan_items(study: Study, name: str, test: Test, plan: Plan) -> tuple[Step, Suite]:
    given = [study.path(typed, "tests", name, "items") for typed in test.items]
    found = [file for path in given for file in item_files(path, logging.getLogger("rearing").warning)]
    # Among several files, a file's name is part of its items' ids, and so of the key.
    paths = {f"items:{n}:{file.name}" if found[1:] else "items": file for n, file in enumerate(found)}
    # Roles stand for the paths, so that moving a file changes no key.
    settings = test.model_dump(include=set(Items.model_fields) - (_NEW_KEYS - test.model_fields_set))
    settings["items"] = list(paths)
    for key, join in test.join.items():
        paths[f"join:{key}"] = study.path(join.table, "tests", name, "join", key, "table")
        settings["join"][key]["table"] = f"join:{key}"
    suite = read_test(Items.model_validate(settings), paths.__getitem__)
    plan.tests[name] = {
        "metric": test.metric if "metric" in test.model_fields_set else suite.metric or test.metric,
        "alternatives": suite.alternatives,
        "chance": suite.chance if suite.judged else None,
        "judged": suite.judged,
        "cluster": test.cluster or "",
        "paired_items": True,
        "items": len(suite.stimuli),
    }
    files, content = record_files(plan, list(paths.values()))
    by_role = {role: [file] for role, file in zip(paths, files, strict=True)}
    step = Step("items", f"read {name}", {"items": settings, "content": content}, files=by_role)
    return plan.add(step), suite


def _limits(study: Study) -> dict[str, int]:
    """How many tokens each model with learned positions can score."""
    limits = {}
    for name in study.networks:
        network, training = study.network(name), study.training(name)
        if isinstance(network, OptSettings):
            limits[name] = training.block_length if training.sequences == "blocks" else network.positions
    return limits
