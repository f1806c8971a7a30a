"""Checking that a construction tests labels which its annotations have."""

import logging

from rearing.corpus.constructions.construction import Construction
from rearing.corpus.constructions.expression import Chain, Either, Expression, One, Repeat, Slot
from rearing.corpus.constructions.tree import Trees
from rearing.errors import choices

Known = dict[str, list[str]]  # an annotation that is not listed may have any value


def check_labels(construction: Construction, known: Known, source: str, complete: bool) -> None:
    """`source` names where the annotations come from, for messages.

    A pipeline's list is `complete`. A treebank may lack a rare label by chance, which earns only a warning
    so long as something can still match.
    """
    for annotation in sorted(construction.annotations):
        if known.get(annotation) == []:
            message = f"the pattern needs '{annotation}', which {source} leaves empty. Test something else."
            raise construction.document.error((), message)
    lacking = [
        (annotation, value)
        for annotation, value in construction.labels
        if annotation in construction.annotations and not _has(known, annotation, value)
    ]
    unexpected = [label for label in lacking if label[1] not in construction.optional_labels]
    pattern = construction.pattern
    required = pattern.required if isinstance(pattern, Trees) else pattern
    hopeless = isinstance(required, Expression) and not _possible(required, known)
    if unexpected and (complete or hopeless):
        annotation, value = unexpected[0]
        document, place = construction.labels[annotation, value]
        advice = choices(value, known[annotation])
        raise document.error(place, f"{source} has no {annotation} '{value}'. {advice}")
    if hopeless:
        message = f"{source} has none of {_listed(lacking)}, so nothing can match. Use its own labels."
        raise construction.document.error(("optional_labels",), message)
    if unexpected:
        message = "%s tests labels that %s never uses: %s."
        logging.getLogger("rearing").warning(message, construction.name, source, _listed(unexpected))


def _listed(labels: list[tuple[str, str]]) -> str:
    return ", ".join(map("=".join, labels))


def _has(known: Known, annotation: str, value: str) -> bool:
    parts = value.split("|") if annotation == "morph" else [value]
    return annotation not in known or all(part in known[annotation] for part in parts)


def _possible(expression: Expression, known: Known) -> bool:
    match expression:
        case One(tests):
            return any(
                all(any(_has(known, name, value) for value in values) for name, values in test.allowed)
                for test in tests
            )
        case Chain(parts):
            return all(_possible(part, known) for part in parts)
        case Either(parts):
            return any(_possible(part, known) for part in parts)
        case Repeat(part, least, _):
            return not least or _possible(part, known)
        case Slot(_, part):
            return _possible(part, known)
