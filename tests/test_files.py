import sys
import unicodedata

from rearing.files import file_name, file_names, is_empty_folder


def test_a_folder_with_only_litter_is_empty(tmp_path):
    for name in (".gitkeep", ".DS_Store", "Thumbs.db", "Desktop.ini", "._notes"):
        (tmp_path / name).touch()
    assert is_empty_folder(tmp_path)
    (tmp_path / ".notes").touch()
    assert not is_empty_folder(tmp_path)
    assert not is_empty_folder(tmp_path / ".notes")
    assert not is_empty_folder(tmp_path / "missing")


def test_names_stay_distinct_where_case_and_unicode_form_are_ignored():
    alike = ["rnn", "RNN", "한", unicodedata.normalize("NFD", "한"), "Å", "\N{ANGSTROM SIGN}", "ß", "SS"]
    found = file_names([*alike, "lstm", "lstm", "Café"])
    assert len({unicodedata.normalize("NFD", name).casefold() for name in found.values()}) == len(alike) + 2
    assert (found["lstm"], found["Café"]) == ("lstm", "Café")


def test_windows_gets_no_folder_with_the_name_of_a_device(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    assert file_name("aux") == "aux"
    monkeypatch.setattr(sys, "platform", "win32")
    assert file_name("aux").startswith("aux-") and file_name("auxiliary") == "auxiliary"
