from rearing.files import is_empty_folder


def test_a_folder_with_only_litter_is_empty(tmp_path):
    for name in (".gitkeep", ".DS_Store", "Thumbs.db", "Desktop.ini", "._notes"):
        (tmp_path / name).touch()
    assert is_empty_folder(tmp_path)
    (tmp_path / ".notes").touch()
    assert not is_empty_folder(tmp_path)
    assert not is_empty_folder(tmp_path / ".notes")
    assert not is_empty_folder(tmp_path / "missing")
