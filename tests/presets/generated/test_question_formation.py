def test_from_its_file_to_its_report(run_preset):
    sizes = {"train": 30, "validation": 10, "taught": 10, "deciding": 10}
    overrides = {"corpus.sentences": sizes, "tuning": None}
    tables, page = run_preset("question-formation", overrides)
    assert len(tables["runs"]) == 9 and tables["answers"]["estimate"].notna().sum() == 11
    assert tables["tests"].set_index("test")["part_of"]["fronting:linear:first"] == "fronting"
    assert set(tables["items"]["test"]) >= {"fronting:linear:first", "control:whole", "deciding"}
    assert "Does the LSTM with a superposition stack?" in page
