import pytest

from rearing.inputs.presets import presets

DEMO = presets("study")["demo"].read_bytes()


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_twice_is_harmless_but_an_edited_copy_is_kept(cli, tmp_path):
    assert cli("init", "demo")[0] == cli("init", "demo")[0] == 0
    copy = tmp_path / "demo.yaml"
    assert copy.read_bytes() == DEMO
    copy.write_text("mine")
    for options in ([], ["--out", copy], ["--out", tmp_path]):
        status, _, err = cli("init", "demo", *options)
        assert status == 2 and "--out" in err and copy.read_text() == "mine"


def test_out_names_a_file_or_a_folder(cli, tmp_path):
    assert cli("init", "demo", "--out", "new/study.yaml")[0] == cli("init", "demo", "--out", "new")[0] == 0
    assert (tmp_path / "new/study.yaml").read_bytes() == (tmp_path / "new/demo.yaml").read_bytes() == DEMO


def test_nothing_is_written_through_a_link(cli, tmp_path):
    (tmp_path / "demo.yaml").symlink_to(tmp_path / "elsewhere.yaml")
    assert cli("init", "demo")[0] == 2 and not (tmp_path / "elsewhere.yaml").exists()


def test_kind_narrows_the_list_and_an_unused_out_is_named(cli):
    status, out, err = cli("init", "--kind", "grammar", "--out", "mine.yaml")
    assert status == 0 and "--out is not used" in err
    assert [line.split()[0] for line in out.splitlines()] == list(presets("grammar"))
