"""What tells a question's cells apart, and what they have in common."""

from rearing.analysis.design import Design
from rearing.analysis.questions.question import AREA, END, UNTRAINED, Cell, Group, Question

_MOST_NAMED = 3
# Each way in which cells can differ, in the order in which they are said, and the word that leads to it.
_LEADS = {
    "test": "on ",
    "rival": "over ",
    "group": "where ",
    "model": "with ",
    "condition": "in ",
    "switches": "where ",
    "phase": "",
    "step": "",
}


def labels(question: Question) -> list[str]:
    """A short name for each cell, of only what differs between them."""
    differing = _differing(question) or [
        "model" if question.spread else "condition" if question.conditions else "model"
    ]
    return [", ".join(filter(None, map(_parts(cell, differing).get, differing))) for cell in question.cells]


def places(question: Question) -> list[str]:
    """The same as phrases, such as "in no-passive" or "on pairs with lstm"."""
    differing = _differing(question)
    each = [_parts(cell, differing) for cell in question.cells]
    if any(parts["test"] == parts["condition"] for parts in each):  # "on dual in dual" would be a riddle
        for parts in each:
            parts.update({kind: f"{kind} {parts[kind]}" for kind in ("test", "condition") if parts[kind]})
    return [_phrase(parts, differing) for parts in each]


def setting(question: Question, design: Design) -> str:
    """What all the cells share, as a phrase. A study's only model or condition goes without saying."""
    unsaid = _differing(question)
    if len(design.models) + len(design.baselines) == 1:
        unsaid.append("model")
    if len(design.conditions) == 1:
        unsaid.append("condition")
    over = ""
    if (question.spread and "condition" not in unsaid) or question.switches:
        unsaid.append("condition")
        some = len(question.conditions) < len(design.conditions)
        over = f" over {len(question.conditions)} {'of the ' * some}conditions" * (some or question.spread)
    shared = _phrase(_parts(question.cells[0], []), [name for name in _LEADS if name not in unsaid])
    return f"{shared}{over}".strip()


def _differing(question: Question) -> list[str]:
    each = [_parts(cell, list(_LEADS)) for cell in question.cells]
    return [name for name in _LEADS if len({parts[name] for parts in each}) > 1]


def _parts(cell: Cell, differing: list[str]) -> dict[str, str]:
    """The end of training goes without saying, unless another cell is of some other point."""
    steps = {
        END: "after training" if "step" in differing else "",
        AREA: "averaged over training",
        UNTRAINED: "before training",
    }
    last_phase = "after the last phase" if "phase" in differing else ""
    return {
        "test": _names(cell.tests, "tests"),
        "rival": cell.rival or ("the best bad variant" if "rival" in differing else ""),
        "group": group_words(cell.where),
        "model": _names(cell.models, "models"),
        "condition": "" if cell.named else _names(cell.conditions, "conditions"),
        "switches": cell.named,
        "phase": f"after phase {cell.phase}" if cell.phase else last_phase,
        "step": steps[cell.step] if cell.step in steps else f"at update {int(cell.step):,}",
    }


def _phrase(parts: dict[str, str], names: list[str]) -> str:
    return " ".join(_LEADS[name] + parts[name] for name in names if parts[name])


def _names(names: list[str], plural: str) -> str:
    if len(names) > _MOST_NAMED:
        return f"{len(names)} {plural} ({names[0]} to {names[-1]})"
    return " and ".join(names)


def group_words(where: Group) -> str:
    """A group of items, as in "verb is give"."""
    said = []
    for column, kept in where.items():
        if kept.get("among") is not None:
            said.append(f"{column} is {' or '.join(kept['among'])}")
        for side in ("above", "below"):
            if kept.get(side) is not None:
                said.append(f"{column} is {side} {kept[side]:g}")
    return " and ".join(said)
