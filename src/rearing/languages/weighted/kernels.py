"""The three loops that must be fast. `Engine` and `Trees` say what their arrays hold.

An array called `..._firsts` has, for each key, where that key's entries start in the arrays beside it.
"""

from math import exp, inf, log1p

import numpy as np

from rearing.compiling import kernel, subroutine

Array = np.ndarray
_WORK_OF_AN_ENTRY = 20  # So that the limit on work bounds the chart's memory too.


@subroutine
def _doubled(full: Array) -> Array:
    larger = np.empty(2 * len(full), full.dtype)
    for place in range(len(full)):
        larger[place] = full[place]
    return larger


@subroutine
def _first_above(sums: Array, low: int, high: int, value: float) -> int:
    """Between `low` and `high`, the first running sum above the value, or else the first with the total."""
    total, high = sums[high - 1], high - 1
    while low < high:
        middle = (low + high) // 2
        if sums[middle] > value or sums[middle] == total:
            high = middle
        else:
            low = middle + 1
    return low


@kernel
def derive(
    rng: np.random.Generator,
    count: int,
    length_sums: Array,
    table: Array,
    most_nodes: int,
    firsts: Array,
    first_words: Array,
    left: Array,
    right: Array,
    rule: Array,
    chance: Array,
    word_sums: Array,
) -> tuple[Array, Array]:
    """Draws a length, and then from the top down a tree of just that length, so that none is rejected."""
    rules, sizes, used = np.empty(1024, np.int32), np.empty(count, np.int64), 0
    symbols, widths = np.empty(most_nodes + 2, np.int64), np.empty(most_nodes + 2, np.int64)
    for tree in range(count):
        symbols[0] = 0
        widths[0] = _first_above(length_sums, 0, len(length_sums), rng.random() * length_sums[-1])
        waiting, nodes, before = 1, 0, used
        while waiting:
            waiting, nodes = waiting - 1, nodes + 1
            if nodes > most_nodes:
                return rules[:before], sizes[:tree]
            symbol, width = symbols[waiting], widths[waiting]
            rest = rng.random() * table[symbol, width]

            # Each way takes its share from `rest`. If rounding leaves some over, the last one is chosen.
            chosen, cut = -1, 0
            for way in range(firsts[symbol], first_words[symbol]):
                for on_left in range(0 if right[way] >= 0 else width, width + 1):
                    share = chance[way] * (table[left[way], on_left] if left[way] >= 0 else width == 0)
                    if right[way] >= 0:
                        share *= table[right[way], width - on_left]
                    if share > 0:
                        chosen, cut, rest = way, on_left, rest - share
                    if rest < 0:
                        break
                if rest < 0:
                    break
            if rest >= 0 and width == 1 and first_words[symbol] < firsts[symbol + 1]:
                chosen = _first_above(word_sums, first_words[symbol], firsts[symbol + 1], rest)
            if chosen < 0:
                return rules[:before], sizes[:tree]

            if rule[chosen] >= 0:
                if used == len(rules):
                    rules = _doubled(rules)
                rules[used] = rule[chosen]
                used += 1
            if right[chosen] >= 0:
                symbols[waiting], widths[waiting] = right[chosen], width - cut
                waiting += 1
            if left[chosen] >= 0:
                symbols[waiting], widths[waiting] = left[chosen], cut
                waiting += 1
        sizes[tree] = used - before
    return rules[:used], sizes


@kernel
def spell(
    rules: Array, part_firsts: Array, parts: Array, is_reversed: Array
) -> tuple[Array, Array, Array, Array]:
    """The words of all the trees, and each node's parent, first word and number of words.

    `parts` has each rule's right side: a word's number, or -1 for a symbol.
    """
    count = len(rules)
    parents, starts = np.empty(count, np.int64), np.empty(count, np.int64)
    widths, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    total = 0
    for node in range(count - 1, -1, -1):
        child, width = node + 1, 0
        for part in range(part_firsts[rules[node]], part_firsts[rules[node] + 1]):
            if parts[part] >= 0:
                width, total = width + 1, total + 1
            else:
                parents[child] = node
                width, child = width + widths[child], ends[child]
        parents[node], widths[node], ends[node] = -1, width, child

    words, done = np.empty(total, np.int32), 0
    for node in range(count):
        if parents[node] < 0:
            starts[node], done = done, done + widths[node]
        child, offset = node + 1, 0
        for part in range(part_firsts[rules[node]], part_firsts[rules[node] + 1]):
            width = 1 if parts[part] >= 0 else widths[child]
            start = starts[node] + (widths[node] - offset - width if is_reversed[rules[node]] else offset)
            if parts[part] >= 0:
                words[start] = parts[part]
            else:
                starts[child] = start
                child = ends[child]
            offset += width
    return words, parents, starts, widths


@subroutine
def _add(scores: Array, listed: Array, count: int, symbol: int, score: float) -> int:
    """Adds a log-probability to a symbol's, and lists the symbol if it had none. Gives the new count."""
    old = scores[symbol]
    if old == -inf:
        scores[symbol], listed[count] = score, symbol
        return count + 1
    scores[symbol] = max(old, score) + log1p(exp(-abs(old - score)))
    return count


@kernel
def inside(
    words: Array,
    lengths: Array,
    most_work: int,
    word_firsts: Array,
    word_parent: Array,
    word_score: Array,
    join_firsts: Array,
    join_right: Array,
    join_parent: Array,
    join_score: Array,
    chain_firsts: Array,
    chain_parent: Array,
    chain_score: Array,
) -> Array:
    """Each sentence's log-probability. It stops at one that takes too much work, which gets NaN.

    A span lists only the symbols that derive it. Scores are logarithms, so no length underflows.
    """
    symbols = len(join_firsts) - 1
    on_right, joined, chained = np.full(symbols, -inf), np.full(symbols, -inf), np.full(symbols, -inf)
    joined_list, chained_list = np.empty(symbols, np.int64), np.empty(symbols, np.int64)
    entry_symbol, entry_score = np.empty(1024, np.int32), np.empty(1024, np.float64)
    results, offset = np.full(len(lengths), -inf), 0
    for sentence in range(len(lengths)):
        length, entries, work = lengths[sentence], 0, 0
        # A span's entries lie between `first` and `last`, by its start and its end.
        first, last = np.empty((length, length + 1), np.int32), np.empty((length, length + 1), np.int32)
        for width in range(1, length + 1):
            for start in range(length - width + 1):
                end, joined_count, chained_count = start + width, 0, 0
                if width == 1:
                    word = words[offset + start]
                    for way in range(word_firsts[word], word_firsts[word + 1]):
                        joined_count = _add(
                            joined, joined_list, joined_count, word_parent[way], word_score[way]
                        )
                for cut in range(start + 1, end):
                    if first[start, cut] == last[start, cut] or first[cut, end] == last[cut, end]:
                        continue
                    for entry in range(first[cut, end], last[cut, end]):
                        on_right[entry_symbol[entry]] = entry_score[entry]
                    for entry in range(first[start, cut], last[start, cut]):
                        left = entry_symbol[entry]
                        work += 1 + join_firsts[left + 1] - join_firsts[left]
                        for way in range(join_firsts[left], join_firsts[left + 1]):
                            if on_right[join_right[way]] > -inf:
                                score = entry_score[entry] + on_right[join_right[way]] + join_score[way]
                                joined_count = _add(
                                    joined, joined_list, joined_count, join_parent[way], score
                                )
                    for entry in range(first[cut, end], last[cut, end]):
                        on_right[entry_symbol[entry]] = -inf

                for place in range(joined_count):
                    child = joined_list[place]
                    for way in range(chain_firsts[child], chain_firsts[child + 1]):
                        score = joined[child] + chain_score[way]
                        chained_count = _add(chained, chained_list, chained_count, chain_parent[way], score)
                    joined[child] = -inf
                if width == length:
                    results[sentence] = chained[0]
                while entries + chained_count > len(entry_symbol):
                    entry_symbol, entry_score = _doubled(entry_symbol), _doubled(entry_score)
                first[start, end], last[start, end] = entries, entries + chained_count
                for place in range(chained_count):
                    parent = chained_list[place]
                    entry_symbol[entries], entry_score[entries] = parent, chained[parent]
                    chained[parent] = -inf
                    entries += 1
                if work + _WORK_OF_AN_ENTRY * entries > most_work:
                    results[sentence] = np.nan
                    return results
        offset += length
    return results
