"""N-gram models: Kneser-Ney estimation, queries, and ARPA files. Needs no torch."""

from rearing.models.ngram.arpa import read_arpa, write_arpa
from rearing.models.ngram.kneser_ney import estimate
from rearing.models.ngram.saved import load_ngram, save_ngram
from rearing.models.ngram.trie import MAX_ORDER, Ngram

__all__ = ["MAX_ORDER", "Ngram", "estimate", "load_ngram", "read_arpa", "save_ngram", "write_arpa"]
