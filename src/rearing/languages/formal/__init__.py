"""Formal languages. Each is a model of its own settings, whose `formal` is its name, and has these methods.

| `vocabulary()` | its words, each with the name of its class |
| `has_length(n)` | whether it has a string of n words |
| `draw(random, n)` | such a string, as places in the vocabulary; `random` gives numbers from 0 up to 1 |
| `logprob(words)` | the natural log of the chance that `draw` gives these words; -inf for a non-member |
| `describe()` | a phrase for the methods text |
"""

from rearing.languages.formal.brackets import Dyck, ShuffledDyck
from rearing.languages.formal.copies import Copy, Reversal
from rearing.languages.formal.counting import AnBn, AnBnCn
from rearing.languages.formal.random_tokens import Uniform, Zipf

Formal = Dyck | ShuffledDyck | Copy | Reversal | AnBn | AnBnCn | Uniform | Zipf
