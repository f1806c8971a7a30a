"""From a file's rules, and what a study or a command changes in them, to a checked `Grammar`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rearing.errors import InputError, choices
from rearing.languages.weighted import limits
from rearing.languages.weighted.grammar import Grammar
from rearing.languages.weighted.reading.files import Written
from rearing.languages.weighted.reading.recipes import RecipeReader
from rearing.languages.weighted.reading.soundness import check_derives, slips
from rearing.languages.weighted.rules import Rule, merged


def make_grammar(
    written: Written,
    words: Mapping[str, int] = {},
    sentences: Mapping[str, int] = {},
    lengths: tuple[int, int] | None = None,
    switches: Sequence[str] = (),
    held_out: bool = False,
) -> Grammar:
    """The arguments are a study's keys of those names. What depends on a language is checked with that."""
    spec, document, start = written.spec, written.document, written.start
    _check_sizes(written.rules)
    symbols = dict.fromkeys(rule.left for rule in written.rules)
    if start not in symbols:
        message = f"sentences start from '{start}', which has no rule. Give it one, that leads to a sentence."
        raise document.error(("start",), message) if spec.start else written.rules[0].error(message)
    every = merged(written.rules)
    rules = _with_fewer_words([rule for rule in every if rule.weight], words)
    with_weight = {rule.left for rule in rules}
    for rule in every:
        if rule.left not in with_weight:
            raise rule.error(f"'{rule.left}' derives nothing, since all its rules have the weight 0.")
    check_derives(rules)

    reader = RecipeReader(spec, document, rules, start, lengths)
    sizes, sets, pairs = reader.sizes(sentences), reader.sets(), reader.pairs()
    grammar = Grammar(
        spec=spec,
        document=document,
        rules=rules,
        start=start,
        switches=_switches(written, rules, switches),
        transforms=reader.transforms,
        sets={name: recipes for name, recipes in sets.items() if name in sizes},
        pairs={name: twins for name, twins in pairs.items() if name in sizes},
        sizes=sizes,
        held_out=held_out or spec.held_out,
        notes=slips(every, start, written.has_quotes),
    )
    if len(grammar.classes) > limits.WORDS:
        raise rules[0].error(f"{len(grammar.classes):,} words is over the limit of {limits.WORDS:,}.")
    every_recipe = [recipe for recipes in sets.values() for recipe in recipes]
    every_recipe += [twins.recipe for twins in pairs.values()]
    for name in reader.transforms:
        if not any(recipe.transform and recipe.transform.name == name for recipe in every_recipe):
            message = f"it is not used. Give a set `transform: {name}`."
            grammar.notes.append(str(document.error(("transformations", name), message)))
    _check_frequencies(grammar, list(spec.switches))
    return grammar


def _check_sizes(rules: Sequence[Rule]) -> None:
    symbols = set()
    for number, rule in enumerate(rules, 1):
        symbols.add(rule.left)
        if number > limits.RULES or len(symbols) > limits.SYMBOLS:
            limit = f"{limits.RULES:,} rules and {limits.SYMBOLS:,} symbols"
            raise rule.error(f"here the grammar passes the limit of {limit}.")
        if len(rule.right) > limits.RIGHT_SIDE:
            raise rule.error(f"a right side has at most {limits.RIGHT_SIDE} parts. Cut this rule in two.")


def _with_fewer_words(rules: list[Rule], sizes: Mapping[str, int]) -> list[Rule]:
    """A symbol keeps its first words, which share the weight of all, so its other rules keep theirs."""
    counts = Counter(rule.left for rule in rules if rule.word)
    for symbol, size in sizes.items():
        if symbol not in counts:
            raise InputError(f"'{symbol}' has no rule that gives one word. {choices(symbol, counts)}")
        if size > counts[symbol]:
            raise InputError(f"{size:,} words of {symbol} are asked for, but it has {counts[symbol]:,}.")
        own = [rule for rule in rules if rule.left == symbol and rule.word]
        factor = sum(rule.weight for rule in own) / sum(rule.weight for rule in own[:size])
        kept, cut = set(own[:size]), set(own[size:])
        rules = [rule for rule in rules if rule not in cut]
        rules = [replace(rule, weight=rule.weight * factor) if rule in kept else rule for rule in rules]
    return rules


def _switches(written: Written, rules: Sequence[Rule], named: Sequence[str]) -> list[str]:
    """Their names. Each must make a difference."""
    own, document = list(written.spec.switches), written.document
    if own and named:
        raise InputError(f"the grammar names its own switches ({', '.join(own)}). Remove `switches` here.")
    marked: dict[int, Rule] = {}
    acting: set[int] = set()
    for rule in rules:
        for number in rule.reversed_by:
            marked.setdefault(number, rule)
        acting |= (
            rule.added_by | rule.dropped_by | (rule.reversed_by if rule.right != rule.right[::-1] else set())
        )
    count = len(own) if written.spec.rules else max(marked, default=-1) + 1
    names = list(named) or own or [f"switch_{number + 1}" for number in range(count)]
    if len(names) != count or len(set(names)) < count:
        message = f"the rules have {count} switches. Give each a name of its own, in the order of its number."
        raise document.error(("switches",), message) if own else InputError(message)
    for number, name in enumerate(names):
        if number in acting:
            continue
        if written.spec.rules:
            fix = f"Give a rule with two parts `reversed_by: {name}`, or remove the switch."
            raise document.error(("switches", name), f"this switch changes nothing. {fix}")
        fix = "Number the switches from 1 with no gap, and put each on a rule with two parts or more."
        raise marked.get(number, marked[count - 1]).error(f"switch {number + 1} reverses nothing. {fix}")
    return names


def _check_frequencies(grammar: Grammar, switches: list[str]) -> None:
    given = grammar.spec.frequencies
    wanted = {"features": switches, "spread": grammar.codes, "complete": grammar.codes}
    for key, names in wanted.items():
        entries = getattr(given, key)
        for name in entries:
            if name not in names:
                message = f"'{name}' is not one of the grammar's. {choices(name, names)}"
                raise grammar.document.error(("frequencies", key, name), message)
        if entries and (missing := [name for name in names if name not in entries]):
            raise grammar.document.error(("frequencies", key), f"{missing[0]} is missing. Add it.")
