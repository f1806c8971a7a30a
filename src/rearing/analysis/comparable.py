"""Whether the losses of several conditions can be set against each other."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, by_corpus, table

MOST_UNREACHED = 0.05  # of a condition's utterances

OTHER_TEXTS = "the texts differ"
UNREACHED = "an edit with no `reach` reworded only the training text"
OTHER_UNKNOWN = "the tokenizers leave different words unknown"
OBSTACLES = [OTHER_TEXTS, UNREACHED, OTHER_UNKNOWN]


@dataclass(frozen=True)
class Texts:
    """What each condition's loss on one set is a loss on. Each field goes by condition."""

    ids: dict[str, str] = field(default_factory=dict)  # equal ids mean the same sentences
    unreached: frozenset[str] = frozenset()  # those that learned another language than they are tested in
    unknown: dict[str, float] = field(default_factory=dict)  # the share, if each has its own tokenizer

    def differ(self, conditions: Iterable[str]) -> bool:
        """Whether these conditions are scored on more than one text."""
        return len({self.ids.get(condition, "") for condition in conditions}) > 1

    def obstacle(self, conditions: Iterable[str]) -> str:
        """Why a figure over these conditions can have no verdict. It is empty if it can have one."""
        distinct = set(conditions)
        if len(distinct) < 2:
            return ""
        if self.differ(distinct):
            return OTHER_TEXTS
        if distinct & self.unreached:
            return UNREACHED
        # An unknown word is cheaper to predict than the word itself, so knowing fewer lowers the loss.
        if len({self.unknown.get(condition, 0.0) for condition in distinct}) > 1:
            return OTHER_UNKNOWN
        return ""


def unreached_shares(tables: Tables) -> dict[str, float]:
    """The conditions in which edits with no `reach` reworded too many utterances, each with its share."""
    shares = by_corpus(tables, "unreached_share")
    return {str(condition): share for condition, share in shares[shares > MOST_UNREACHED].items()}


def read_texts(tables: Tables, design: Design) -> dict[str, Texts]:
    """The texts of each set of the table `perplexity`, by the set's name."""
    unreached = frozenset(unreached_shares(tables))
    unknown = {} if design.one_tokenizer else by_corpus(tables, "unknown_share").to_dict()
    texts = {}
    for name, runs in table(tables, "perplexity").groupby("set", sort=False, observed=True):
        known = runs[runs["condition"].ne("")].drop_duplicates("condition")
        ids = known["text"].astype("string").fillna("")
        texts[str(name)] = Texts(dict(zip(known["condition"], ids, strict=True)), unreached, unknown)
    return texts
