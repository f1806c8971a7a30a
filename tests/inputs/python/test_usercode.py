import shutil
import unicodedata

import pytest

from rearing.corpus.constructions.construction import open_construction
from rearing.errors import InputError
from rearing.inputs.keyed import keyed_settings
from rearing.inputs.python.usercode import UserCode, read_code
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Document

IMPORTING = "from words import BAD\n\ndef f():\n    return BAD\n"
READING = (
    "from pathlib import Path\nWORDS = (Path(__file__).parent / 'list.txt').read_text()\nf = lambda: WORDS\n"
)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_two_studies_each_import_their_own_module_of_one_name(tmp_path):
    folders = [write(tmp_path / word, {"mine.py": IMPORTING, "words.py": f"BAD = '{word}'"}) for word in "ab"]
    assert [read_code("mine.py:f", folder).load()() for folder in folders] == ["a", "b"]
    with pytest.raises(ModuleNotFoundError):
        import words  # noqa: F401


def test_stored_code_runs_without_its_files_whatever_the_form_of_import(tmp_path):
    files = {
        "my.net.py": "import lib.deep, plain.b as b\nfrom lib import near\nimport json, yaml\n"
        "def f():\n    import late\n    return lib.deep.X, near.X, b.X, late.X, json.dumps(1), yaml.__name__",
        "lib/__init__.py": "",
        "lib/deep.py": "from .near import X as Y\nX = Y + 1",
        "lib/near.py": "from ..late import X",
        "plain/b.py": "X = 7",
        "late.py": "X = 1",
        "json.py": "raise SystemExit",
        "yaml/notes.txt": "",
        "unused.py": "",
    }
    code = read_code("my.net.py:f", write(tmp_path / "code", files))
    assert list(code.modules) == ["late.py", "lib/__init__.py", "lib/deep.py", "lib/near.py", "plain/b.py"]
    shutil.rmtree(tmp_path / "code")
    assert UserCode.model_validate_json(code.model_dump_json()).load()() == (2, 1, 7, 1, "1", "yaml")


def test_an_error_in_a_module_is_reported_at_its_own_line(tmp_path):
    for text, message in [
        ("\nBAD = 1 / 0", "words.py, line 2: ZeroDivisionError"),
        ("BAD =", "words.py, line 1"),
    ]:
        with pytest.raises(InputError, match=message):
            read_code("mine.py:f", write(tmp_path, {"mine.py": IMPORTING, "words.py": text})).load()
    with pytest.raises(InputError, match="mine.py, line 1: .*'BAD' from 'words'"):
        read_code("mine.py:f", write(tmp_path, {"words.py": ""})).load()


def test_imports_and_reads_are_in_the_key_and_the_folder_is_not(tmp_path):
    def keys(folder, **changed):
        files = {"mine.py": "import words\n" + READING, "words.py": "", "list.txt": "a"}
        write(folder, {**files, **{name.replace("_", "."): text for name, text in changed.items()}})
        reads = [folder / "list.txt"]
        code = read_code("mine.py:f", folder, reads)
        return keyed_settings(code), open_construction("mine.py:f", folder, reads).fingerprint, code.load()()

    first = keys(tmp_path / "a")
    assert keys(tmp_path / "b") == first
    for change in ({"words_py": "x = 1"}, {"list_txt": "b"}):
        key, fingerprint, words = keys(tmp_path / "a", **change)
        assert key != first[0] and fingerprint != first[1] and words == change.get("list_txt", "a")


def test_code_that_stands_alone_is_stored_and_known_as_in_release_1(tmp_path):
    source = "import re\nf = len\n"
    write(tmp_path, {"mine.py": source})
    assert read_code("mine.py:f", tmp_path).model_dump() == {"file": "mine.py", "name": "f", "source": source}
    assert open_construction("mine.py:f", tmp_path).fingerprint.startswith("58a137cfab964603")


def test_a_file_that_the_code_names_but_the_study_does_not_list_is_warned_of(tmp_path):
    write(tmp_path, {"mine.py": READING, "list.txt": "a"})
    unlisted = Scope(Document("study.yaml"), tmp_path)
    listed = Scope(Document("study.yaml"), tmp_path, code_reads=[tmp_path / "list.txt"])
    for scope in (unlisted, listed):
        scope.read_code("code", "mine.py:f")
    assert "list.txt" in unlisted.warnings[0] and "`code_reads`" in unlisted.warnings[0]
    assert listed.warnings == [] and str(tmp_path / "list.txt") in listed.checksums


def test_a_normalised_path_finds_a_name_that_is_decomposed_on_disk(tmp_path):
    write(tmp_path, {unicodedata.normalize("NFD", "été/règle.py"): "f = lambda: 'mange\u0301'"})
    scope = Scope(Document("study.yaml"), tmp_path)
    assert scope.path("été/règle.py").is_file()
    assert scope.read_code("code", "été/règle.py:f").load()() == "mangé"
