"""Whether a language has enough sentences for its sets, given that none may come twice.

A template that runs out by chance gives way to another of its pool: those of its length and recipe, or those
of its pair set. So a set is refused only if it asks more of a template on average than it has, or if a whole
pool may run out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from math import ceil, exp
from random import Random

from scipy.special import pdtrc

from rearing.errors import InputError
from rearing.languages.categorial.language import TRAINING_SETS, Language
from rearing.languages.categorial.sampling.phrases import Template
from rearing.languages.categorial.sampling.recipes import Source, shares

# A pool that would run out under more seeds than this is refused under all of them. Keeping only the lucky
# seeds would bias the sample against its templates.
MAX_RISK = 1e-6
TRIAL_DRAWS = 200
_ROUNDING = 1e-6


@dataclass
class _Draws:
    """How often something is drawn: on `average`, and at `most`.

    For the risk of running out, it counts as drawn `certain` times and `expected` times more by chance.
    """

    average: float = 0
    certain: int = 0
    expected: float = 0
    most: int = 0

    def add(self, other: "_Draws") -> None:
        self.average += other.average
        self.certain += other.certain
        self.expected += other.expected
        self.most += other.most

    def may_exceed(self, capacity: int) -> bool:
        if self.most <= capacity:
            return False
        # The Poisson tail is heavier than the binomial's, so this errs towards yes.
        return self.certain > capacity or pdtrc(capacity - self.certain, self.expected) > MAX_RISK


@dataclass(frozen=True)
class _Demand:
    """What one set or pair set asks for."""

    name: str
    size: int
    draws: dict[Template, _Draws]
    pools: list[list[Template]]


def check_supply(
    language: Language,
    sources: dict[str, list[Source]],
    pair_templates: dict[str, list[Template]],
    redraws: bool = False,
    doses: dict[str, list[Source]] | None = None,
) -> None:
    """Raises an InputError if the sets, given by their recipes, or the pair sets may run out of sentences.

    With `redraws`, the set `train` must also find its sentences once all the others have taken theirs. So
    must the `doses`, which are given by their sets' recipes.
    """
    grammar = language.grammar
    sets = [_set_demand(name, grammar.sets[name], recipes) for name, recipes in sources.items()]
    for demand in sets:
        _check(language, demand, sets)
    # A pair's good sentence may be in a test set, but not in training.
    training = [demand for demand in sets if demand.name in TRAINING_SETS]
    pairs = [_pair_demand(name, grammar.pairs[name], templates) for name, templates in pair_templates.items()]
    for demand in pairs:
        _check(language, demand, [*training, demand])
    dosed = [_set_demand(name, grammar.doses[name], recipes) for name, recipes in (doses or {}).items()]
    for demand in dosed:
        _check(language, demand, [*sets, *pairs, *dosed], "A dose avoids every set and pair. ")
    for demand in sets:
        if redraws and demand.name == "train":
            _check(
                language,
                demand,
                [*sets, *pairs],
                "With `redraw`, each seed's training text avoids every set and pair. ",
            )


def _set_demand(name: str, size: int, recipes: list[Source]) -> _Demand:
    draws: dict[Template, _Draws] = defaultdict(_Draws)
    pools: list[list[Template]] = []
    trial = Random(0)
    for recipe, share in zip(recipes, shares(size, len(recipes)), strict=True):
        chances = dict(recipe.probabilities)
        if not chances:  # Built templates cannot be listed, so a sample stands for them.
            for _ in range(TRIAL_DRAWS):
                template, logprob = recipe.draw(trial)
                chances[template] = exp(logprob)
        by_length = defaultdict(list)
        for template, chance in chances.items():
            if chance == 1:
                draws[template].add(_Draws(average=share, certain=share, most=share))
            else:
                draws[template].add(_Draws(average=share * chance, expected=share * chance, most=share))
            by_length[len(template)].append(template)
        pools += by_length.values()
    return _Demand(name, size, dict(draws), pools)


def _pair_demand(name: str, size: int, templates: list[Template]) -> _Demand:
    """Items take the templates in turn, so some take one more than others."""
    average = size / len(templates)
    draws = _Draws(average=average, certain=ceil(average), most=ceil(average))
    return _Demand(name, size, dict.fromkeys(templates, draws), [templates])


def _check(language: Language, demand: _Demand, rivals: list[_Demand], cause: str = "") -> None:
    """`rivals` are all that draw from the same sentences, `demand` among them."""
    capacity = language.grammar.capacity
    shortages = []
    for pool in demand.pools:
        at_risk = False
        for template in pool:
            draws = _total([template], rivals)
            if draws.may_exceed(capacity(template)):
                at_risk = True
                if draws.average > capacity(template) + _ROUNDING:
                    shortages.append((draws.average / capacity(template), [template]))
        if at_risk:
            draws, together = _total(pool, rivals), sum(map(capacity, pool))
            if draws.may_exceed(together):
                shortages.append((draws.average / together, pool))
    if not shortages:
        return
    ratio, templates = max(shortages, key=lambda shortage: (round(shortage[0], 6), len(shortage[1])))
    takers = [rival.name for rival in rivals if not rival.draws.keys().isdisjoint(templates)]
    why = f"for {', '.join(takers)} about {_total(templates, rivals).average:,.0f} would be drawn"
    if ratio <= 1:
        why += ", which by chance may be too many"
    raise too_few_sentences(language, demand.name, templates, why, cause)


def _total(templates: Collection[Template], rivals: Iterable[_Demand]) -> _Draws:
    total = _Draws()
    for rival in rivals:
        own = _Draws()
        for template in templates:
            if template in rival.draws:
                own.add(rival.draws[template])
        own.certain, own.most = min(own.certain, rival.size), min(own.most, rival.size)
        total.add(own)
    return total


def too_few_sentences(
    language: Language, name: str, templates: list[Template], why: str, cause: str = ""
) -> InputError:
    """The error for a set or pair set whose `templates` cannot give it enough sentences."""
    grammar = language.grammar
    example = f"'{grammar.show(templates[0])}'"
    if len(templates) == 1:
        subject = f"the template {example} of language {language.code} has"
    else:
        subject = f"{len(templates):,} templates of language {language.code}, such as {example}, have"
    capacity = sum(map(grammar.capacity, templates))
    classes = [grammar.class_names[index] for index in dict.fromkeys(b"".join(templates))]
    sizes = ", ".join(f"{word_class} has {len(grammar.classes[word_class]):,}" for word_class in classes)
    return grammar.document.error(
        ("pairs" if name in grammar.pairs else "sets", name),
        f"{subject} {capacity:,} sentence{'s' * (capacity > 1)}, and {why}. No sentence may come twice. "
        f"{cause}Give the classes more words ({sizes}), ask for fewer sentences, or leave out that length.",
    )
