FIRST = ("nested", "crossing", "random")


def test_from_its_file_to_its_report(run_preset, tmp_path):
    (tmp_path / "text.txt").write_text("".join(f"we saw {number} big cats there\n" for number in range(400)))
    overrides = {
        "corpus.text": "text.txt",
        "corpus.split_sentences": False,
        "corpus.train_words": 1200,
        "corpus.validation_words": 100,
        "corpus.tokenizer.vocabulary": 300,
        "models.gpt": {"type": "gpt", "layers": 1, "width": 8},
    }
    for name in FIRST:
        overrides[f"conditions.{name}.phases.0.tokens"] = 4000
        overrides[f"conditions.{name}.phases.0.sentences"] = {"train": 40, "validation": 5, "test": 5}
    tables, page = run_preset("brackets-first", overrides)
    assert tables["answers"]["estimate"].notna().sum() == 4
    assert len(tables["tokens_saved"]) == 5 and "shuffled Dyck" in page
    first_phases = tables["phases"].query("phase == 1 and condition in @FIRST")["tokens_trained"]
    assert len(first_phases) == 3 and first_phases.between(4000, 4000 + 1024).all()
