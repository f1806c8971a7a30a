"""Every download here is from this file's own server on loopback, by its own catalogue."""

import gzip
import hashlib
import io
import json
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from rearing.errors import InputError
from rearing.inputs.published import download
from rearing.inputs.published.datasets import data_path, is_data


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture
def site(tmp_path, monkeypatch):
    served = {
        "/v1/far/a.csv": b"known",
        "/v1/sub/b.txt": b"unknown",
        "/v1/c.zip": zipped({"top/train/x.txt": "x", "top/train/y.txt": "y", "top/other/z.txt": "z"}),
    }
    state = SimpleNamespace(served=served, asked=[], withheld=0, cache=tmp_path / "cache")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            content = served.get(self.path, b"")
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content) + state.withheld))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    common = {"about": "a test", "terms": "none", "address": f"http://127.0.0.1:{server.server_port}/v1/"}
    catalogue = {
        "plain": common
        | {"files": {"a.csv": {"path": "far/a.csv", "sha256": sha256(b"known")}, "sub/b.txt": {}}},
        "packed": common | {"files": {"c.zip": {"unpack": {"train": "top/train"}}}},
    }
    (tmp_path / "catalogue.yaml").write_text(json.dumps(catalogue))
    monkeypatch.setattr(download, "CATALOGUE", tmp_path / "catalogue.yaml")
    monkeypatch.setenv("REARING_DATA", str(state.cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield state
    server.shutdown()
    server.server_close()


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_fetches_once_and_studies_find_it(site, cli):
    assert is_data("data:plain/a.csv") and not is_data("data/plain/a.csv")
    with pytest.raises(InputError, match="rearing data get plain") as missing:
        data_path("data:plain/a.csv")
    assert str(site.cache / "plain") in str(missing.value) and not site.asked
    assert "plain (not here)" in cli("data", "list")[1]

    status, out, err = cli("data", "get", "plain")
    assert (status, out) == (0, f"{site.cache / 'plain'}\n") and "No checksum is known for sub/b.txt" in err
    assert data_path("data:plain/a.csv").read_bytes() == b"known"
    assert cli("data", "get", "plain") == (0, out, "") and len(site.asked) == 2
    assert "plain (here)" in cli("data", "list")[1]


def test_another_folder(site, cli, tmp_path):
    status, _, err = cli("data", "get", "plain", "--to", tmp_path / "there")
    assert status == 0 and "REARING_DATA" in err and not site.cache.exists()
    assert names(tmp_path / "there") == ["plain/a.csv", "plain/checksums.json", "plain/sub/b.txt"]


@pytest.mark.parametrize(
    ("content", "withheld", "cause"),
    [(b"", 0, "HTTP 404"), (b"other", 0, "should be"), (b"kno", 2, "cannot download")],
)
def test_a_failure_keeps_nothing_and_names_the_folder(site, cli, content, withheld, cause):
    site.served["/v1/far/a.csv"], site.withheld = content, withheld
    status, _, err = cli("data", "get", "plain")
    assert (
        status == 2 and cause in err and f"{site.cache / 'plain'} by hand" in err and "sub/b.txt, from" in err
    )
    assert names(site.cache) == []


def test_offline_then_filled_by_hand(site, cli, monkeypatch):
    def offline(*arguments, **options):
        raise ConnectionError(101, "Network is unreachable")

    monkeypatch.setattr("requests.get", offline)
    folder = site.cache / "plain"
    status, _, err = cli("data", "get", "plain")
    assert status == 2 and "unreachable" in err and f"{folder} by hand" in err
    (folder / "sub").mkdir()
    (folder / "sub/b.txt").write_text("mine")
    (folder / "a.csv.gz").write_bytes(gzip.compress(b"wrong"))
    status, _, err = cli("data", "get", "plain")
    assert status == 2 and "a.csv.gz: its SHA-256" in err
    (folder / "a.csv.gz").write_bytes(gzip.compress(b"known"))
    assert cli("data", "get", "plain")[0] == 0
    assert data_path("data:plain/a.csv") == folder / "a.csv.gz"


def test_the_first_copys_checksum_holds_afterwards(site, cli):
    cli("data", "get", "plain")
    (site.cache / "plain/sub/b.txt").write_text("edited")
    assert "first copy's" in cli("data", "get", "plain")[2]
    (site.cache / "plain/sub/b.txt").unlink()
    site.served["/v1/sub/b.txt"] = b"moved on"
    assert cli("data", "get", "plain")[0] == 2
    (site.cache / "plain/checksums.json").unlink()
    assert cli("data", "get", "plain")[0] == 0


@pytest.mark.parametrize("source", ["server", "archive", "folder"])
def test_an_archive_however_it_arrives(site, cli, source):
    folder = site.cache / "packed"
    (folder / "train").mkdir(parents=True)
    if source == "archive":
        (folder / "c.zip").write_bytes(site.served["/v1/c.zip"])
    for name in "xy" if source == "folder" else "":
        (folder / f"train/{name}.txt").write_text(name)
    assert cli("data", "get", "packed")[0] == cli("data", "get", "packed")[0] == 0
    assert len(site.asked) == (source == "server")
    assert names(folder) == ["c.zip"] * (source == "archive") + [
        "checksums.json",
        "train/x.txt",
        "train/y.txt",
    ]
    (data_path("data:packed/train/") / "y.txt").unlink()
    assert "train/y.txt has been changed, added or removed" in cli("data", "get", "packed")[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"top/train/x.txt": "x", "top/train/../../../out.txt": "x"}), "elsewhere"),
        (zipped({"top/train/x.txt": "x" * 101}), "limit"),
        (zipped({"train/x.txt": "x"}), "no files in top/train/"),
        (b"<html>", "damaged"),
    ],
    ids=["outside", "large", "layout", "no zip"],
)
def test_bad_archives(site, cli, monkeypatch, content, message):
    monkeypatch.setattr(download, "MAX_UNPACKED_BYTES", 100)
    site.served["/v1/c.zip"] = content
    status, _, err = cli("data", "get", "packed")
    assert status == 2 and message in err
    assert names(site.cache) == ["packed/c.zip", "packed/checksums.json"]


@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        ("plain", "a.csv", "my own table"),
        ("plain", "checksums.json", '{"sha256": {"thesis.pdf": "0"}}'),
        ("packed", "checksums.json", "[]"),
        ("packed", "c.zip", "my own archive"),
        ("packed", "train", "a file with the folder's name"),
        ("packed", "train/.notes", "hidden, and mine"),
    ],
)
def test_someones_own_files_are_left_alone(site, cli, tmp_path, name, file, content):
    mine = tmp_path / "mine" / name / file
    mine.parent.mkdir(parents=True)
    mine.write_text(content)
    status, _, err = cli("data", "get", name, "--to", tmp_path / "mine")
    assert status == 2 and str(mine.parent) in err
    assert mine.read_text() == content


def test_a_link_is_not_replaced_by_a_download(site, cli, tmp_path):
    link = site.cache / "plain" / "a.csv"
    link.parent.mkdir(parents=True)
    link.symlink_to(tmp_path / "on another disk")
    assert "leads nowhere" in cli("data", "get", "plain")[2] and link.is_symlink()


def test_a_folder_of_litter_counts_as_empty_and_keeps_it(site, cli):
    folder = site.cache / "packed" / "train"
    folder.mkdir(parents=True)
    for name in (".gitkeep", "Thumbs.db"):
        (folder / name).touch()
    assert cli("data", "get", "packed")[0] == 0
    assert names(folder) == [".gitkeep", "Thumbs.db", "x.txt", "y.txt"]


def test_bad_names(site, cli):
    assert "Did you mean 'plain'?" in cli("data", "get", "Plain")[2]
    for reference in ("data:", "data:/plain", "data:plain/../../catalogue.yaml"):
        with pytest.raises(InputError, match="data:NAME/FILE"):
            data_path(reference)


def test_the_shipped_catalogue_describes_the_reference_data(shared_data):
    known = download.catalogue()
    for name, folder in {"aann-stimuli": "aann/stimuli", "blimp": "blimp", "pcfg": "pcfg"}.items():
        for file, entry in known[name].files.items():
            with download.open_file(download.present(shared_data / folder / file), "rb") as content:
                assert sha256(content.read()) == entry.sha256
    # The reference copies of the scores hold only the rated items, so their checksums come from a list.
    listed = (shared_data / "checksums.txt").read_text().splitlines()
    assert len(listed) == 32
    for digest, path in map(str.split, listed):
        name, file = path.split("/", 1)
        assert known[name].files[file].sha256 == digest


def test_every_shipped_file_is_pinned_to_a_commit_and_a_checksum():
    for dataset in download.catalogue().values():
        assert re.search("/[0-9a-f]{40}/", dataset.address)
        assert all(re.fullmatch("[0-9a-f]{64}", file.sha256) for file in dataset.files.values())
