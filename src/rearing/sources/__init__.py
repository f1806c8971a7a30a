"""Where a corpus comes from. Each source is named by its first key, and has two methods.

`check` reads what the source names and refuses what is wrong, before any work. It gives a `CheckedSource`
for each text that the source stands for. `write` then makes train.txt and validation.txt. One that
generates its text has a third method, for `redraw`: see `checked.Generating`.
"""

from typing import Annotated

from rearing.inputs.families import told_by_key
from rearing.sources.examples import ExamplesSource
from rearing.sources.formal import FormalSource
from rearing.sources.generator import GeneratorSource
from rearing.sources.grammar import GrammarSource
from rearing.sources.text import TextSource

Source = TextSource | GrammarSource | FormalSource | GeneratorSource | ExamplesSource
SourceInFile = Annotated[Source, told_by_key(Source, "a source")]
