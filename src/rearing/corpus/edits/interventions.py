"""The edits that a condition can make. Each returns what a reader of the results must know about it."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from rearing.corpus.constructions.instance_table import as_matches, occurrences, rank_fillers, require_slots
from rearing.corpus.editing.draft import Draft
from rearing.corpus.edits.balance import surplus_rows
from rearing.corpus.edits.keep import halves
from rearing.corpus.edits.reorder import reorder_slots
from rearing.errors import InputError

_SMALL_POOL = 0.25  # The share of the pool that a refill may copy without comment.


def remove(draft: Draft, construction: str, sparing: Sequence[str]) -> list[str]:
    draft.require(construction)
    found, spared = draft.having([construction]), draft.having(sparing)
    draft.editor.remove(found[~np.isin(found, spared)], construction, construction)
    if not sparing:
        return []
    gone, left = len(draft.editor.changes[-1].utterances), np.isin(draft.editor.order, found).sum()
    return [f"Utterances with {construction}: {gone:,} removed, and {left:,} spared for {_either(sparing)}."]


def inject(draft: Draft, sentences: Sequence[str], times: int, reason: str) -> list[str]:
    draft.editor.inject(draft.add(sentences), times, reason)
    return [
        f"Sentences injected from {reason}: {len(sentences) * times:,} ({len(set(sentences)):,} distinct)."
    ]


def reorder(
    draft: Draft,
    construction: str,
    order: Sequence[str],
    count: int | None = None,
    share: float | None = None,
    articles: bool = True,
) -> list[str]:
    """Without `count` or `share`, all instances; and then a line that would still match is removed."""
    editor, found = draft.editor, draft.present(construction)
    require_slots(found, order)
    every = count is None and share is None
    if count is None:
        count = len(found) if share is None else round(share * len(found))
    if count > len(found):
        raise InputError(
            f"`count` is {count:,}, but '{construction}' has {len(found):,} instances. Lower it."
        )
    chosen = found.iloc[np.sort(draft.rng().permutation(len(found))[:count])]
    written = {
        row: reorder_slots(draft.texts[editor.order[row]], [match for _, match in own], order, articles)
        for row, own in groupby(zip(chosen["row"], as_matches(chosen), strict=True), itemgetter(0))
    }
    rows, new = _add_rewritten(draft, written)
    # A line has failed if it holds more instances than those that were to be left alone.
    held, before, picked = map(Counter, (draft.having([construction]), found["row"], chosen["row"]))
    failed = np.array([held[n] > before[row] - picked[row] for row, n in zip(rows, new, strict=True)], bool)
    dropped = failed & every
    reason = f"{construction} as {' '.join(order)}"
    editor.replace(rows[~dropped], new[~dropped], reason, construction)
    done = count - sum(picked[row] for row in rows[dropped])
    notes = [f"Instances of {construction} reordered as {' '.join(order)}: {done:,} of {len(found):,}."]
    if dropped.any():
        editor.remove_rows(rows[dropped], f"{construction}, still there after reordering", construction)
    if failed.any():
        fate = "were removed" if every else "were kept"
        notes.append(f"Utterances that still matched {construction} when reordered {fate}: {failed.sum():,}.")
    return notes


def rewrite(draft: Draft, function: Callable[[str], str | None], name: str, where: str | None) -> list[str]:
    """A neutral utterance stays so unless it gains an instance, so a whole corpus can be rewritten."""
    editor = draft.editor
    offered = np.unique(draft.present(where)["row"]) if where else np.arange(len(editor.order))
    answers: dict[int, str | None] = {}
    for number in np.unique(editor.order[offered]).tolist():
        if (answer := function(text := draft.texts[number])) != text:
            answers[number] = answer
    if not answers:
        raise InputError(
            f"{name} changed none of the {len(offered):,} utterances that it was given. Mend it."
        )
    changed = np.flatnonzero(np.isin(editor.order, list(answers))).tolist()
    dropped = np.array([row for row in changed if answers[editor.order[row]] is None], np.int64)
    rows, new = _add_rewritten(draft, {row: one for row in changed if (one := answers[editor.order[row]])})
    editor.neutral[new] = ~np.isin(new, draft.having(draft.instances))
    editor.neutral[new[~editor.neutral[editor.order[rows]]]] = False
    editor.barred[new[editor.barred[editor.order[rows]]]] = True
    editor.replace(rows, new, name, where)
    editor.remove_rows(dropped, name, where)
    given = f"Utterances{f' with {where}' if where else ''} given to {name}: {len(offered):,}."
    return [f"{given} It rewrote {len(rows):,} and dropped {len(dropped):,}."]


def _add_rewritten(draft: Draft, written: dict[int, str]) -> tuple[np.ndarray, np.ndarray]:
    """The rows, in order, and the number of each one's new text."""
    distinct = list(dict.fromkeys(written.values()))
    numbers = dict(zip(distinct, draft.add(distinct).tolist(), strict=True))
    rows = sorted(written)
    return np.array(rows, np.int64), np.array([numbers[written[row]] for row in rows], np.int64)


def balance(
    draft: Draft, construction: str, against: str, slots: Sequence[str], sparing: Sequence[str]
) -> list[str]:
    """An utterance that also has `against` stays, so that the frequencies aimed at do not move."""
    found, other, rng = draft.present(construction), draft.present(against), draft.rng()
    rows, ranks = found["row"].to_numpy(), rank_fillers(found, slots[:1], rng)
    targets = np.bincount(rank_fillers(other, slots[1:], rng))
    spared = np.isin(found["utterance"], draft.having([against, *sparing]))
    surplus = surplus_rows(rows, ranks, targets, spared, rng)
    draft.editor.remove_rows(surplus, f"balancing {construction} against {against}", construction)
    left = ranks[~np.isin(rows, surplus)]
    return [
        f"Balancing took {construction} from {len(found):,} instances to {len(left):,}, and its distinct "
        f"fillers of {slots[0]} from {ranks.max() + 1:,} to {len(np.unique(left)):,}. {against} has "
        f"{len(other):,} instances, and {len(targets):,} fillers of {slots[1]}.",
        f"Instances of {construction} spared for being in an utterance with {_either([against, *sparing])}: "
        f"{spared.sum():,}.",
    ]


def keep(draft: Draft, construction: str, variability: str, slots: Sequence[str]) -> list[str]:
    found, rng = draft.present(construction), draft.rng()
    rows, ranks = found["row"].to_numpy(), rank_fillers(found, slots, rng)
    low, high = halves(rows, ranks, rng)
    named = " + ".join(slots)
    if not len(low):
        raise InputError(
            f"the {len(found):,} instances of '{construction}' cannot be halved by {named}: the commonest "
            f"filler has {np.count_nonzero(ranks == 0):,} of them. Use more text, or other slots."
        )
    own, other = (np.isin(rows, half) for half in ((low, high) if variability == "low" else (high, low)))
    reason = f"{construction} outside the {variability}-variability half by {named}"
    draft.editor.remove_rows(np.unique(rows[~own]), reason, construction)
    return [
        f"The {variability}-variability half of {construction} was kept: {own.sum():,} of {len(found):,} "
        f"instances. Distinct fillers of {named}: {len(np.unique(ranks[own])):,}, against "
        f"{len(np.unique(ranks[other])):,} in the other half, which is as large."
    ]


def remove_random(draft: Draft, tokens: int, reason: str, seed: int | None = None) -> list[str]:
    if seed is not None:
        draft.editor.rng = np.random.default_rng([draft.seed, 2, seed])
    draft.editor.remove_random(tokens, reason)
    removed = draft.editor.changes[-1].utterances
    draft.bar_twins(removed)
    return [f"Neutral utterances removed at random: {len(removed):,}, with {tokens:,} tokens."]


def remove_as_much(draft: Draft, total: int, condition: str, seed: int | None = None) -> list[str]:
    """Removes at random until `total` tokens have been removed in all."""
    editor = draft.editor
    if not total:
        fix = "Name a condition that removes some, or give `tokens`."
        raise InputError(f"'{condition}' removes no text, so this control would remove none. {fix}")
    removed = sum(editor.tokens(change.utterances) for change in editor.changes if change.action == "removed")
    if removed > total:
        raise InputError(
            f"this condition's other edits remove {removed:,} tokens, and '{condition}' loses only "
            f"{total:,}. Name a condition that loses more."
        )
    notes = remove_random(draft, total - removed, f"random, as much as {condition}", seed)
    return [*notes, f"That makes {total:,} tokens removed in all, as in {condition}."]


def refill(draft: Draft) -> list[str]:
    editor = draft.editor
    pool, done = editor.tokens(editor.pool()), len(editor.changes)
    editor.refill()
    copied = sum(editor.tokens(one.utterances) for one in editor.changes[done:] if one.action == "copied")
    if copied <= _SMALL_POOL * pool:
        return []
    return [
        f"The refill copied {copied:,} tokens from a pool of only {pool:,} neutral tokens, so this "
        "condition repeats much of its text. That alone may change what a model learns."
    ]


def brought_back(draft: Draft, construction: str, first: int) -> list[str]:
    """For a construction that was taken out: its instances in the utterances numbered from `first` on."""
    table = draft.instances[construction]
    count = len(occurrences(table[table["utterance"] >= first], draft.editor.order))
    return [f"Instances of {construction} in lines injected or rewritten after its removal: {count:,}."][
        :count
    ]


def _either(names: Sequence[str]) -> str:
    return " or ".join(names)
