"""A published file that was edited is kept, and none that is out of date passes for current."""

import os
import tarfile
from pathlib import Path

import pytest

from rearing.study.results.published import current_path, replace_published, withdraw_published

FIRST = {"methods.txt": "We did A.", "results/a.csv": "1", "tables/a.tex": "1", "manifest.json": "{}"}
SECOND = {"methods.txt": "We did B.", "results/a.csv": "2", "manifest.json": "{}"}


@pytest.fixture
def publish(tmp_path, caplog):
    """Publishes some files, and gives all that the folder then shows."""

    def call(files):
        caplog.clear()
        for name, text in files.items():
            (tmp_path / "staged" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "staged" / name).write_text(text)
        replace_published(tmp_path / "staged", tmp_path / "out")
        return shown(tmp_path / "out")

    (tmp_path / "out").mkdir()
    return call


def shown(folder):
    paths = [path for path in folder.rglob("[!.]*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_unedited_files_are_replaced_in_silence(publish, caplog):
    publish(FIRST)
    assert publish(SECOND) == SECOND and not caplog.text


def test_an_edited_methods_text_stays_and_the_new_one_goes_beside_it(publish, tmp_path, caplog):
    publish(FIRST)
    (methods := tmp_path / "out/methods.txt").write_text("Mine.")
    assert publish(FIRST) == {**FIRST, "methods.txt": "Mine.", "methods.new.txt": "We did A."}
    assert "methods.new.txt" in caplog.text
    withdraw_published(tmp_path / "out")
    assert shown(tmp_path / "out") == {"methods.txt": "Mine."}
    assert publish(SECOND) == {**SECOND, "methods.txt": "Mine.", "methods.new.txt": "We did B."}

    (tmp_path / "out/methods.new.txt").write_text("Mine too.")
    assert publish(FIRST)["methods.new.txt"] == "Mine too."
    assert current_path(tmp_path / "out", "methods.txt").read_text() == "We did A."
    methods.unlink()
    assert publish(SECOND) == {**SECOND, "methods.new.txt": "Mine too."}


def test_an_edited_table_stays_until_it_is_out_of_date(publish, tmp_path, caplog):
    for aside in ("outdated/results/a.csv", "outdated/results/a-2.csv"):
        publish(FIRST)
        (tmp_path / "out/results/a.csv").write_text(aside)
        found = publish(FIRST)
        assert (found["results/a.csv"], found["results/a.new.csv"]) == (aside, "1")
        found = publish(SECOND)
        assert (found["results/a.csv"], found[aside]) == ("2", aside) and "results/a.new.csv" not in found
        assert aside in caplog.text


def test_a_users_file_keeps_a_name_that_rearing_would_use(publish, tmp_path):
    for name in ("manifest.json", "report.html"):
        (tmp_path / "out" / name).write_text("Mine.")
    for page in ("first", "second"):
        found = publish({"report.html": page, "manifest.json": "{}"})
        assert found["report.html"] == found["manifest.json"] == "Mine." and found["report.new.html"] == page


@pytest.fixture
def format_1(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "stored" / "format-1-pinned.tar.xz") as archive:
        members = [member for member in archive if "grammar" in Path(member.name).parts]
        archive.extractall(tmp_path, members)
    return tmp_path / "grammar"


def published(folder):
    found = []
    for pattern in ("*.*", "results/*", "figures/*", "tables/*", "outdated/**/*.*"):
        found += folder.glob(pattern)
    return {path.relative_to(folder).as_posix() for path in found if path.name[0] != "."} - {"plan.json"}


def add_to(path):
    path.write_text(path.read_text() + "Mine.")


def test_an_unedited_folder_of_format_1_is_replaced_in_silence(format_1, caplog):
    assert len(published(format_1)) > 10
    withdraw_published(format_1)
    assert not published(format_1) and not caplog.text


def test_edits_in_a_folder_of_format_1_are_kept(format_1, cli):
    later = (format_1 / "manifest.json").stat().st_mtime + 60
    for name in ("methods.txt", "results/runs.csv"):
        add_to(format_1 / name)
    os.utime(format_1 / "results/runs.csv", (later, later))
    os.utime(format_1 / "methods.txt", (0, 0))  # The page gives this edit away, whatever its date.
    status, _, errors = cli("report", format_1)
    assert status == 0 and "methods.new.txt" in errors and "runs.new.csv" in errors
    withdraw_published(format_1)
    assert published(format_1) == {"methods.txt", "outdated/results/runs.csv"}
    assert all((format_1 / name).read_text().endswith("Mine.") for name in published(format_1))


def test_a_copy_of_format_1_that_lost_its_dates_loses_no_edit(format_1, caplog):
    add_to(format_1 / "results/runs.csv")
    for path in [format_1, *format_1.rglob("*")]:
        os.utime(path, (10**9, 10**9))

    withdraw_published(format_1)
    assert (format_1 / "outdated/results/runs.csv").read_text().endswith("Mine.")
    assert all(name.startswith("outdated/") for name in published(format_1))
    assert len(caplog.records) == 1
