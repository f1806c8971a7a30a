import pytest

from rearing.languages.weighted.language import Language
from rearing.languages.weighted.reading.files import read_file
from rearing.languages.weighted.reading.load import make_grammar
from rearing.languages.weighted.sampling.sampler import Sampler


@pytest.fixture
def load(tmp_path):
    """The grammar in a text. Its file has no ending, since only the content tells its kind."""

    def read(text, **options):
        (tmp_path / "rules").write_bytes(text.encode())
        return make_grammar(read_file(tmp_path / "rules"), **options)

    return read


@pytest.fixture
def sampler(load):
    def make(text, code=None, **options):
        grammar = load(text, **options)
        made = Sampler(Language(grammar, code or grammar.codes[0]))
        made.check()
        return made

    return make
