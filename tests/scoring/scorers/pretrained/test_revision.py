import shutil

import pytest
from huggingface_hub import constants

from rearing.errors import InputError
from rearing.scoring.scorers.pretrained.revision import pretrained_revision


@pytest.fixture
def offline_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return tmp_path


def test_a_folder_is_known_by_its_files_wherever_it_lies(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    for name, fault in {"config.json": "no config.json", "model.safetensors": "no safetensors"}.items():
        with pytest.raises(InputError, match=fault):
            pretrained_revision(str(folder))
        (folder / name).write_text("1")
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "README.md").write_text("A note.")
    assert pretrained_revision(str(folder)) == pretrained_revision(str(copy))
    (copy / "model.safetensors").write_text("2")
    assert pretrained_revision(str(folder)) != pretrained_revision(str(copy))


def test_a_cached_model_needs_no_network(offline_cache):
    commit, repository = "ab" * 20, offline_cache / "models--distilbert--distilgpt2"
    for name, text in {"refs/main": commit, f"snapshots/{commit}/config.json": "{}"}.items():
        (repository / name).parent.mkdir(parents=True)
        (repository / name).write_text(text)
    assert pretrained_revision("distilbert/distilgpt2") == commit


@pytest.mark.parametrize(
    ("name", "cause"),
    [("distilbert/distilgpt2", "not in the Hugging Face cache"), ("./a/b/c", "Check the path")],
)
def test_a_model_that_cannot_be_had_is_named(offline_cache, name, cause):
    with pytest.raises(InputError, match=cause):
        pretrained_revision(name)
