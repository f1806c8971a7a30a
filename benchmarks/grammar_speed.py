"""Recognition and generation against NLTK's CCGChartParser, in CPU time. Prints a Markdown table."""

import argparse
import random
import resource
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from nltk.ccg import chart, lexicon

from rearing.inputs.presets import locate
from rearing.languages.categorial.load import load_grammar
from rearing.languages.categorial.sampling.generate import generate

# Only rules that both parsers have, and no argument with a slash, whose direction NLTK would ignore.
COMMON = r"""
atoms: [S, NP, N, SC]
classes:
  NAME: {words: 1, category: NP}
  DET: {words: 1, category: NP/N}
  NOUN: {words: 1, category: N}
  ADJ: {words: 1, category: N/N}
  P: {words: 1, category: (NP\NP)/NP}
  VI: {words: 1, category: S\NP}
  VT: {words: 1, category: (S\NP)/NP}
  VC: {words: 1, category: (S\NP)/SC}
  COMP: {words: 1, category: SC/S}
rules:
  composition: {harmonic: 1, crossed: 1}
"""


def nltk_recognizer(language):
    """NLTK's nearest lexicon: a gap is a slash, a permuted category a second entry, CONJ a variable."""
    lines = [":- " + ", ".join(language.grammar.spec.atoms)]
    for name, categories in zip(language.grammar.classes, language.lexicon, strict=True):
        for category in language.table.cells[categories]:
            text = str(category).replace("*", ",").replace("x", "").replace("^", "/")
            lines.append(f"{name} => " + (r"var\.,var/.,var" if text == "CONJ" else text))
    rules = chart.ApplicationRuleSet + chart.CompositionRuleSet
    parser = chart.CCGChartParser(lexicon.fromstring("\n".join(lines)), rules)

    def has_root(filled, root):
        return any(True for _ in filled.select(start=0, end=filled.num_leaves(), lhs=root))

    def recognize(templates):
        # Building trees would cost NLTK exponential time, and recognition needs none.
        with patch.object(chart.CCGChart, "parses", has_root):
            return [parser.parse(template) for template in templates]

    return recognize


def timed(function, *arguments):
    """The CPU seconds that a call takes, and its result."""
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def recognition(title, grammar, code, lengths, count):
    """Prints the row for recognizing `count` random templates of these lengths."""
    language = grammar.language(code)
    every = []
    for length in lengths:
        every += [grammar.show(template).split() for template in language.templates(length)]
    templates = random.Random(0).sample(every, min(count, len(every)))

    def recognize():
        fresh = grammar.language(code)
        return [fresh.accepts(template, classes=True) for template in templates]

    ours, verdicts = timed(recognize)
    theirs, accepted = timed(nltk_recognizer(language), templates)
    if not all(verdicts):
        sys.exit("The parser rejected a template that was listed.")
    what = f"recognize {len(templates):,} {title} (NLTK accepts {sum(accepted):,})"
    print(f"| {what} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.0f}× |", flush=True)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--templates", type=int, default=1000)
    options.add_argument("--parsed", type=int, default=5000, help="sentences that NLTK parses")
    arguments = options.parse_args()
    grammar = load_grammar(locate("grammar", "cross-serial"))
    ours, data = timed(generate, grammar.language("00000"), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    print("| task | Rearing | NLTK | ratio |\n|---|---|---|---|")
    title = "`cross-serial` templates of 9 and 10 words"
    recognition(title, grammar, "00000", (9, 10), arguments.templates)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "common.yaml"
        path.write_text(COMMON)
        title = "templates of 8 and 9 words, under the same rules"
        recognition(title, load_grammar(path), "0", (8, 9), arguments.templates)

    sentences = []
    for own in data.sets.values():
        sentences += own.sentences(grammar.vocabulary)
    drawn = random.Random(0).sample(sentences, arguments.parsed)
    templates = [grammar.show(b"".join(grammar.classes_in(words))).split() for words in drawn]
    theirs, _ = timed(nltk_recognizer(grammar.language("00000")), templates)
    what = f"generate all {len(sentences):,} sentences of a language; NLTK parses {len(drawn):,} of them"
    print(f"| {what} | {ours:.1f} s, {peak:.0f} MB at peak | {theirs:.1f} s | {theirs / ours:.1f}× |")


if __name__ == "__main__":
    main()
